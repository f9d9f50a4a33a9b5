/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Taking over Slurm's check of MaxMemPerNode for jobs on whole nodes. */

#include "avail_max_mem.h"
#include "job_spec.h"
#include "memory/max_mem.h"
#include "slurm/job_fields.h"
#include "slurm/nodes.h"
#include "slurm/settings.h"

/* The partitions that the log last named. */
static char *reported;

static uint32_t _most_cpus(const part_record_t *part)
{
	uint32_t cpus = 0;

	if (part->node_bitmap)
		for_each_node(index, part->node_bitmap)
			cpus = MAX(cpus, node_record_table_ptr[index]->cpus);
	return cpus;
}

static int _adjust_partition(void *x, void *arg)
{
	part_record_t *part = x;
	char **blocked = arg;
	struct job_spec_site site = {
		.release = SLURM_VERSION_NUMBER,
		.cluster = { .max_mem_per_cpu = slurm_conf.max_mem_per_cpu,
			     .cr_type = slurm_conf.select_type_param },
		.partition = { .max_mem_per_cpu = part->max_mem_per_cpu,
			       .cr_type = part->cr_type },
	};

	if (!settings.observe && job_spec_max_mem_taken_over(&site)) {
		part->max_cpu_cnt = 0;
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

static int _ask_without_memory(const job_test_t *test)
{
	job_fields_t own = job_fields_borrow(test->job, JOB_FIELDS_MEMORY);
	int rc;

	test->job->details->pn_min_memory = 1;
	rc = job_test_forward(test);
	job_fields_restore(&own);
	return rc;
}

/*
 * The main scheduler holds a job that can never fit, unless it has a
 * reservation or a list of partitions. To answer that it could fit later would
 * leave the jobs behind it to backfill. So it gets a list of one, which Slurm
 * owns and frees.
 */
extern int max_mem_keep_queued(const job_test_t *test, int rc)
{
	job_record_t *job = test->job;
	bitstr_t *nodes;

	if ((test->mode != SELECT_MODE_TEST_ONLY) || job->part_ptr_list ||
	    job->resv_ptr || job->het_job_id || !max_mem_binds(test))
		return rc;
	if (!compat_has_several_qos(job)) {
		job->part_ptr_list = list_create(NULL);
		list_append(job->part_ptr_list, job->part_ptr);
		return rc;
	}

	/* With both lists, Slurm copies too few priorities in an array. */
	if (job->details->submit_time >= time(NULL))
		return rc;
	nodes = job_test_eligible_nodes(test);
	job_test_reset(test, nodes);
	FREE_NULL_BITMAP(nodes);
	return _ask_without_memory(test);
}

extern void max_mem_forget(void)
{
	xfree(reported);
}
