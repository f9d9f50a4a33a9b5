/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Making sure that the gang scheduler suspends whom it should. */

#include "exclusive/conflicts.h"
#include "exclusive/gang.h"
#include "slurm/nodes.h"

#include "src/slurmctld/gang.h"

#define CR_UNITS (CR_CORE | CR_CPU | CR_SOCKET)

/* The ids of the jobs that gang wrongly believes it has resumed. */
static uint32_t *deferred;
static size_t deferred_count;

static bool _gang_is_on(void)
{
	return slurm_conf.preempt_mode & PREEMPT_MODE_GANG;
}

/* Whether gang only adds up CPUs in a partition, and ignores which they are. */
static bool _only_counts(const part_record_t *part)
{
	uint16_t unit = slurm_conf.select_type_param & CR_UNITS;

	if (part && (part->cr_type & CR_UNITS))
		unit = part->cr_type & CR_UNITS;
	return (unit == CR_CPU) &&
	       !xstrcmp(slurm_conf.task_plugin, "task/none");
}

static int _position(const job_resources_t *resources, int index)
{
	return index ? bit_set_count_range(resources->node_bitmap, 0, index) :
		       0;
}

static bool _exceed_the_cpus(job_resources_t *a, job_resources_t *b, int index)
{
	return (a->cpus[_position(a, index)] + b->cpus[_position(b, index)]) >
	       node_record_table_ptr[index]->cpus;
}

extern bool gang_sees_clash(const job_record_t *job,
			    const job_record_t *occupant)
{
	job_resources_t *a = job->job_resrcs, *b = occupant->job_resrcs;

	/* Where gang goes by cores or sockets, a whole node is always full. */
	if (!_only_counts(occupant->part_ptr))
		return true;
	if (!b || !b->node_bitmap)
		return false;

	for_each_node(index, b->node_bitmap)
		if (bit_test(a->node_bitmap, index) &&
		    _exceed_the_cpus(a, b, index))
			return true;
	return false;
}

extern void gang_count_whole_nodes(job_record_t *job)
{
	job_resources_t *resources = job->job_resrcs;
	int position = 0;

	if (!resources || !_gang_is_on() || !_only_counts(job->part_ptr) ||
	    (job->details->core_spec != NO_VAL16) ||
	    !conflicts_is_exclusive(job))
		return;
	for_each_node(index, resources->node_bitmap)
		resources->cpus[position++] =
			node_record_table_ptr[index]->cpus_efctv;
}

extern void gang_refresh_conflicts(job_record_t *job)
{
	conflicts_t conflicts;

	if (!_gang_is_on() || !job->node_bitmap ||
	    !conflicts_possible(job, job->node_bitmap, NULL))
		return;

	conflicts = conflicts_find(job, job->node_bitmap, NULL);
	for (uint32_t i = 0; i < conflicts.count; i++) {
		job_record_t *occupant = conflicts.items[i].job;

		if (IS_JOB_RUNNING(occupant) && occupant->suspend_time)
			gs_job_start(occupant);
	}
	conflicts_free(&conflicts);
}

/* Whether the other job is running, and would go on running beside this one. */
static bool _keeps_running(const job_record_t *job, const conflict_t *conflict)
{
	return IS_JOB_RUNNING(conflict->job) &&
	       (!_gang_is_on() ||
		(conflicts_action(job, conflict->job, AVAIL_PREEMPT_SUSPEND) ==
		 AVAIL_CONFLICT_BLOCK));
}

/*
 * A quick test by the nodes' counters. Gang resumes jobs at every time slice,
 * and we should not walk all jobs each time.
 */
static bool _may_meet_running_conflict(job_record_t *job)
{
	bool exclusive = conflicts_is_exclusive(job);

	for_each_node(index, job->node_bitmap) {
		node_record_t *node = node_record_table_ptr[index];

		if (exclusive ? node->run_job_cnt : node->no_share_job_cnt)
			return true;
	}
	return false;
}

extern job_record_t *gang_defer_resume(job_record_t *job)
{
	job_record_t *blocker;

	if (!job->node_bitmap || !_may_meet_running_conflict(job) ||
	    !(blocker = conflicts_blocker(job, _keeps_running)))
		return NULL;

	for (size_t i = 0; i < deferred_count; i++)
		if (deferred[i] == job->job_id)
			return blocker;
	xrecalloc(deferred, deferred_count + 1, sizeof(*deferred));
	deferred[deferred_count++] = job->job_id;
	return blocker;
}

extern void gang_before_manual_resume(job_record_t *job)
{
	if (_gang_is_on() && !job->priority)
		gs_job_fini(job);
}

extern void gang_job_ended(job_record_t *job)
{
	/* Backwards, as gs_job_start() may defer a job again. */
	for (size_t i = deferred_count; i--;) {
		job_record_t *waiting = find_job_record(deferred[i]);
		bool waits = waiting && IS_JOB_SUSPENDED(waiting) &&
			     waiting->priority && waiting->node_bitmap;

		if (waits && job->node_bitmap &&
		    !bit_overlap_any(waiting->node_bitmap, job->node_bitmap))
			continue;
		deferred[i] = deferred[--deferred_count];
		if (waits)
			gs_job_start(waiting);
	}
}

extern void gang_forget_deferred(void)
{
	xfree(deferred);
	deferred_count = 0;
}
