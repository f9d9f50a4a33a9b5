/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Taking over Slurm's check of MaxMemPerNode for jobs on whole nodes. */

#include "avail_max_mem.h"
#include "job_spec.h"
#include "memory/max_mem.h"
#include "slurm/nodes.h"
#include "slurm/settings.h"
#include "slurm/shrink.h"
#include "slurm/upkeep.h"

/* The partitions that the log last named. */
static char *reported;

/* A limit may have changed since the last upkeep. */
static bool reconfigured;

static uint32_t _most_cpus(const part_record_t *part)
{
	uint32_t cpus = 0;

	if (part->node_bitmap)
		for_each_node(index, part->node_bitmap)
			cpus = MAX(cpus, node_record_table_ptr[index]->cpus);
	return cpus;
}

static struct job_spec_site _site(const part_record_t *part)
{
	return (struct job_spec_site){
		.release = SLURM_VERSION_NUMBER,
		.cluster = { .max_mem_per_cpu = slurm_conf.max_mem_per_cpu,
			     .cr_type = slurm_conf.select_type_param },
		.partition = { .max_mem_per_cpu = part->max_mem_per_cpu,
			       .cr_type = part->cr_type },
	};
}

static bool _is_taken_over(const part_record_t *part)
{
	struct job_spec_site site = _site(part);

	return !settings.observe && job_spec_max_mem_taken_over(&site);
}

static int _was_recounted(void *x, void *unused)
{
	const part_record_t *part = x;

	(void) unused;
	return part->max_cpu_cnt && _is_taken_over(part);
}

static int _zero_count(void *x, void *unused)
{
	part_record_t *part = x;

	(void) unused;
	if (_is_taken_over(part))
		part->max_cpu_cnt = 0;
	return 0;
}

/* Slurm itself makes a list only from several names. */
static bool _has_lent_list(const job_record_t *job)
{
	return job->part_ptr_list && (list_count(job->part_ptr_list) == 1) &&
	       !xstrchr(job->partition, ',');
}

static int _settle_job(void *x, void *limits_changed)
{
	job_record_t *job = x;

	if (*(bool *) limits_changed &&
	    (job->bit_flags & JOB_CHECKED_BY_TASKS)) {
		job->bit_flags &= ~JOB_CHECKED_BY_TASKS;
		if (job->details && (job->details->share_res == NO_VAL8))
			job->details->share_res = 0;
	}
	if (!_has_lent_list(job))
		return 0;

	FREE_NULL_LIST(job->part_ptr_list);
	if (*(bool *) limits_changed || !IS_JOB_PENDING(job) || !job->priority)
		return 0;
	if (!job->details->share_res &&
	    compat_whole_node(job->details->whole_node)) {
		job->details->share_res = NO_VAL8;
		job->bit_flags |= JOB_CHECKED_BY_TASKS;
	}
	job->state_reason = WAIT_PN_MEM_LIMIT;
	xfree(job->state_desc);
	last_job_update = time(NULL);
	return 0;
}

static bool _needs_upkeep(void)
{
	return list_find_first(part_list, _was_recounted, part_list);
}

static void _upkeep(void)
{
	if (_needs_upkeep()) {
		list_for_each(part_list, _zero_count, NULL);
		queue_job_scheduler();
	}
	list_for_each(job_list, _settle_job, &reconfigured);
	reconfigured = false;
}

static const upkeep_t upkeep = { .is_due = _needs_upkeep, .run = _upkeep };

static int _adjust_partition(void *x, void *arg)
{
	part_record_t *part = x;
	char **blocked = arg;
	struct job_spec_site site = _site(part);

	if (_is_taken_over(part)) {
		part->max_cpu_cnt = 0;
		upkeep_start(&upkeep);
		return 0;
	}

	/* MaxMemPerCPU, which may have replaced the limit, needs the count. */
	if (!part->max_cpu_cnt)
		part->max_cpu_cnt = _most_cpus(part);
	if (job_spec_max_mem_per_node(&site))
		xstrfmtcat(*blocked, "%s%s", *blocked ? "," : "", part->name);
	return 0;
}

extern void max_mem_reconfigure(void)
{
	char *blocked = NULL;

	if (part_list)
		list_for_each(part_list, _adjust_partition, &blocked);
	if (blocked && xstrcmp(blocked, reported))
		info("max-mem-blocks-exclusive: Slurm checks MaxMemPerNode against an exclusive job's per-CPU memory times all of a node's CPUs, in partitions %s. The plugin corrects that only from Slurm 24.11, and not under cons_avail_observe. Such jobs can use --mem.",
		     blocked);
	xfree(reported);
	reported = blocked;
	reconfigured = true;
	upkeep_request();
}

extern bool max_mem_binds(const job_test_t *test)
{
	return test->request->checked_mb_per_cpu &&
	       avail_max_mem_binds(test->request,
				   _most_cpus(test->job->part_ptr));
}

extern void max_mem_bind_every_node(const job_test_t *test,
				    struct avail_request *request)
{
	if ((request->unit == AVAIL_PER_GPU) && max_mem_binds(test))
		request->checked_mb_per_cpu =
			avail_add(request->max_mb_per_node, 1);
}

extern bool max_mem_escaped(const job_test_t *test)
{
	const struct avail_request *request = test->request;
	const job_record_t *job = test->job;
	const job_resources_t *resources = job->job_resrcs;

	if (!resources || request->whole_node || job->details->share_res ||
	    job->part_ptr->max_cpu_cnt || !request->max_mb_per_node ||
	    (request->unit != AVAIL_PER_CPU))
		return false;
	for (uint32_t i = 0; i < resources->nhosts; i++)
		if (resources->memory_allocated[i] > request->max_mb_per_node)
			return true;
	return false;
}

extern void max_mem_take_list_back(const job_test_t *test)
{
	if ((test->mode == SELECT_MODE_RUN_NOW) && _has_lent_list(test->job))
		FREE_NULL_LIST(test->job->part_ptr_list);
}

extern void max_mem_keep_queued(const job_test_t *test, job_test_f ask)
{
	job_record_t *job = test->job;
	bitstr_t *nodes;

	if ((test->mode == SELECT_MODE_RUN_NOW) || job->part_ptr_list ||
	    !max_mem_binds(test))
		return;

	/* Slurm may have offered only some of the job's nodes. */
	nodes = job_test_eligible_nodes(test);
	shrink_suspend();
	if ((bit_ffs(nodes) < 0) || !job_test_probe(test, nodes, ask)) {
		job->part_ptr_list = list_create(NULL);
		list_append(job->part_ptr_list, job->part_ptr);
		upkeep_request();
	}
	shrink_resume();
	FREE_NULL_BITMAP(nodes);
}

extern void max_mem_forget(void)
{
	upkeep_stop();
	xfree(reported);
}
