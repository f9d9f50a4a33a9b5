/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Taking over Slurm's check of MaxMemPerNode for jobs on whole nodes. */

#include "avail_max_mem.h"
#include "job_spec.h"
#include "memory/max_mem.h"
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

/*
 * The main scheduler holds a job that can never fit, unless it has a
 * reservation or a list of partitions. To answer that it could fit later would
 * stop the jobs behind it. So it gets a list of one, which Slurm owns and
 * frees.
 */
extern void max_mem_keep_queued(const job_test_t *test)
{
	job_record_t *job = test->job;

	if ((test->mode != SELECT_MODE_TEST_ONLY) || job->part_ptr_list ||
	    job->resv_ptr || job->het_job_id || !max_mem_binds(test))
		return;
	job->part_ptr_list = list_create(NULL);
	list_append(job->part_ptr_list, job->part_ptr);
}

extern void max_mem_forget(void)
{
	xfree(reported);
}
