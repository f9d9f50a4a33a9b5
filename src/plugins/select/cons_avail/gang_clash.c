/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Making sure that the gang scheduler suspends whom it should. */

#include "gang_clash.h"
#include "nodes.h"
#include "obstacles.h"

#include "src/slurmctld/gang.h"

#define CR_UNITS (CR_CORE | CR_CPU | CR_SOCKET)

static bool _gang_is_on(void)
{
	return slurm_conf.preempt_mode & PREEMPT_MODE_GANG;
}

/* The unit that gang compares in a partition; none means whole nodes. */
static uint16_t _unit(const part_record_t *part)
{
	if (part && (part->cr_type & CR_UNITS))
		return part->cr_type & CR_UNITS;
	return slurm_conf.select_type_param & CR_UNITS;
}

static bool _only_counts(const part_record_t *part)
{
	return (_unit(part) == CR_CPU) &&
	       !xstrcmp(slurm_conf.task_plugin, "task/none");
}

static int _position(const job_resources_t *resources, int index)
{
	return index ? bit_set_count_range(resources->node_bitmap, 0, index) :
		       0;
}

static bool _share_a_core(job_resources_t *a, job_resources_t *b, int index)
{
	bitstr_t *a_cores = copy_job_resources_node(a, _position(a, index));
	bitstr_t *b_cores = copy_job_resources_node(b, _position(b, index));
	bool shared = a_cores && b_cores && bit_overlap_any(a_cores, b_cores);

	FREE_NULL_BITMAP(a_cores);
	FREE_NULL_BITMAP(b_cores);
	return shared;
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
	bool only_counts = _only_counts(occupant->part_ptr);

	if (!b || !b->node_bitmap)
		return false;
	if (!_unit(occupant->part_ptr))
		return true;

	for_each_node(index, b->node_bitmap)
		if (bit_test(a->node_bitmap, index) &&
		    (only_counts ? _exceed_the_cpus(a, b, index) :
				   _share_a_core(a, b, index)))
			return true;
	return false;
}

extern void gang_count_whole_nodes(job_record_t *job)
{
	job_resources_t *resources = job->job_resrcs;
	int position = 0;

	if (!resources || !_gang_is_on() || !_only_counts(job->part_ptr) ||
	    (job->details->core_spec != NO_VAL16) ||
	    !obstacles_is_exclusive(job))
		return;
	for_each_node(index, resources->node_bitmap)
		resources->cpus[position++] =
			node_record_table_ptr[index]->cpus_efctv;
}

extern void gang_refresh_obstacles(job_record_t *job)
{
	obstacles_t obstacles;

	if (!_gang_is_on() || !job->node_bitmap ||
	    !obstacles_possible(job, job->node_bitmap, NULL))
		return;

	obstacles = obstacles_find(job, job->node_bitmap, NULL);
	for (uint32_t i = 0; i < obstacles.count; i++) {
		job_record_t *occupant = obstacles.items[i].job;

		if (IS_JOB_RUNNING(occupant) && occupant->suspend_time)
			gs_job_start(occupant);
	}
	obstacles_free(&obstacles);
}
