/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's fields, special values included, come out in the rules' terms. */

#include "job_spec.h"
#include "unit.h"

/* The values in Slurm's headers, which tables need as constants. */
#define PER_CPU (UINT64_C(1) << 63)
#define MEM_SET (1 << 23)
#define NTASKS_SET (1 << 14)
#define BACKFILL_TEST (1 << 16)
#define FORCE 0x8000
#define NONE16 0xfffe
#define SUSPEND 0x1
#define REQUEUE 0x2
#define CANCEL 0x8
#define GANG 0x8000
#define R22_05 0x160508
#define R24_11 0x180b05
#define R25_05 0x190500

static struct job_spec _plain_job(void)
{
	return (struct job_spec){
		.sharing = { .core_spec = NONE16, .max_share = 1 },
		.min_cpus = 1,
		.min_nodes = 1,
		.cpus_per_task = NONE16,
		.ntasks_per_core = UINT16_MAX,
		.ntasks_per_tres = NONE16,
		.threads_per_core = NONE16,
	};
}

static const struct {
	uint32_t release;
	uint64_t cluster, partition, result;
} defaults[] = {
	{ R22_05, 0, 0, 0 },
	{ R22_05, PER_CPU | 100, 0, PER_CPU | 100 },
	{ R22_05, PER_CPU | 100, 500, 500 },
	{ R24_11, PER_CPU | 100, PER_CPU, PER_CPU },
	{ R25_05, PER_CPU | 100, PER_CPU, PER_CPU | 100 },
};

START_TEST(a_partition_overrides_the_default)
{
	struct job_spec_site site = {
		.release = defaults[_i].release,
		.cluster.def_mem_per_cpu = defaults[_i].cluster,
		.partition.def_mem_per_cpu = defaults[_i].partition,
	};

	ck_assert_uint_eq(job_spec_default_memory(&site), defaults[_i].result);
}
END_TEST

static const struct {
	uint64_t flags, shown, original, site_default;
	uint64_t mb;
	enum avail_rule rule;
} memories[] = {
	{ MEM_SET, 0, 0, PER_CPU | 100, 0, AVAIL_RULE_NODE },
	/* A figure left for the limits to go by: */
	{ MEM_SET, 2800, 0, 0, 0, AVAIL_RULE_NODE },
	{ 0, 2800, 0, 0, 0, AVAIL_RULE_NODE },
	{ MEM_SET, 500, 500, 0, 500, AVAIL_RULE_CONS_TRES },
	{ 0, PER_CPU, PER_CPU, PER_CPU, 0, AVAIL_RULE_CONS_TRES },
	{ 0, PER_CPU | 9, PER_CPU | 9, PER_CPU | 9, 9, AVAIL_RULE_ALL_CPUS },
	/* MaxMemPerCPU has halved it: */
	{ MEM_SET | NTASKS_SET, PER_CPU | 4, PER_CPU | 8, 0, 4,
	  AVAIL_RULE_TASKS },
};

START_TEST(memory_falls_under_its_rule)
{
	struct job_spec_site site = { .release = R24_11,
				      .cluster.def_mem_per_cpu =
					      memories[_i].site_default };
	struct job_spec job = _plain_job();
	struct avail_request request;

	job.sharing.whole_node = true;
	job.sharing.bit_flags = memories[_i].flags;
	job.pn_min_memory = memories[_i].shown;
	job.orig_pn_min_memory = memories[_i].original;
	job.num_tasks = 1;
	request = job_spec_request(&job, &site);
	ck_assert_uint_eq(request.mb, memories[_i].mb);
	ck_assert_int_eq(avail_rule(&request), memories[_i].rule);

	request.policy = AVAIL_POLICY_CONS_TRES;
	ck_assert_int_eq(avail_rule(&request), AVAIL_RULE_CONS_TRES);
}
END_TEST

static const struct {
	uint32_t release, flags, num_tasks, per_node, min_nodes;
	bool batch;
	uint32_t total, exactly_per_node;
} task_counts[] = {
	{ R22_05, 0, 4, 0, 1, false, 4, 0 },
	{ R24_11, 0, 4, 0, 1, false, 0, 0 },
	{ R24_11, NTASKS_SET, 4, 0, 1, false, 4, 0 },
	{ R24_11, 0, 4, 2, 2, false, 0, 2 },
	{ R24_11, NTASKS_SET, 4, 2, 2, false, 4, 2 },
	{ R24_11, NTASKS_SET, 4, 2, 3, false, 4, 0 },
	{ R24_11, NTASKS_SET, 3, 2, 2, true, 3, 0 },
	{ R22_05, NTASKS_SET, 3, 2, 2, false, 3, 2 },
};

START_TEST(task_counts_are_those_given)
{
	struct job_spec_site site = { .release = task_counts[_i].release };
	struct job_spec job = _plain_job();
	struct avail_request request;

	job.sharing.bit_flags = task_counts[_i].flags;
	job.num_tasks = task_counts[_i].num_tasks;
	job.ntasks_per_node = task_counts[_i].per_node;
	job.min_nodes = task_counts[_i].min_nodes;
	job.batch_flag = task_counts[_i].batch;
	request = job_spec_request(&job, &site);
	ck_assert_uint_eq(request.task_total, task_counts[_i].total);
	ck_assert_uint_eq(request.tasks_per_node,
			  task_counts[_i].exactly_per_node);
}
END_TEST

START_TEST(a_partition_can_turn_off_the_gpu_default)
{
	struct job_spec_site site = { .cluster.def_mem_per_cpu = 50 };
	struct job_spec job = _plain_job();

	job.pn_min_memory = 50;
	job_spec_set_gpu_default(&site.cluster, RAW_JOB_DEF_MEM_PER_GPU, 300);
	ck_assert_uint_eq(job_spec_request(&job, &site).mb, 50);
	job.gpus.per_job = 1;
	ck_assert_uint_eq(job_spec_request(&job, &site).mb, 300);
	job_spec_set_gpu_default(&site.partition, RAW_JOB_DEF_MEM_PER_GPU, 0);
	ck_assert_uint_eq(job_spec_request(&job, &site).mb, 50);
}
END_TEST

static const struct {
	struct job_spec_sharing job;
	bool whole_node, exclusive;
} sharings[] = {
	{ { .core_spec = NONE16, .max_share = 1 }, false, false },
	{ { .core_spec = NONE16, .max_share = 0 }, true, true },
	{ { .core_spec = 0, .max_share = 1 }, true, true },
	{ { .core_spec = NONE16, .max_share = FORCE | 1, .whole_node = true },
	  true,
	  true },
	{ { .core_spec = NONE16, .max_share = FORCE | 2, .whole_node = true },
	  true,
	  false },
	{ { .core_spec = NONE16,
	    .max_share = 1,
	    .whole_node = true,
	    .bit_flags = BACKFILL_TEST },
	  false,
	  false },
	/* The partition has changed since the job started: */
	{ { .started = true, .max_share = FORCE | 2, .whole_node = true },
	  true,
	  true },
	{ { .started = true, .max_share = 0 }, false, false },
	{ { .started = true,
	    .max_share = 1,
	    .whole_node = true,
	    .share_res = true },
	  true,
	  false },
};

START_TEST(who_has_its_nodes_alone)
{
	ck_assert(job_spec_whole_node(&sharings[_i].job) ==
		  sharings[_i].whole_node);
	ck_assert(job_spec_sharing(&sharings[_i].job).exclusive ==
		  sharings[_i].exclusive);
}
END_TEST

START_TEST(suspension_takes_gang)
{
	ck_assert_int_eq(job_spec_preemption(0, GANG), AVAIL_PREEMPT_NONE);
	ck_assert_int_eq(job_spec_preemption(CANCEL, 0), AVAIL_PREEMPT_REMOVE);
	ck_assert_int_eq(job_spec_preemption(REQUEUE, 0), AVAIL_PREEMPT_REMOVE);
	ck_assert_int_eq(job_spec_preemption(SUSPEND, 0), AVAIL_PREEMPT_NONE);
	ck_assert_int_eq(job_spec_preemption(SUSPEND, GANG),
			 AVAIL_PREEMPT_SUSPEND);

	ck_assert(job_spec_occupies(false, 0, 0));
	ck_assert(job_spec_occupies(true, 9, GANG));
	ck_assert(!job_spec_occupies(true, 0, GANG));
	ck_assert(!job_spec_occupies(true, 9, SUSPEND));
}
END_TEST

/* On 8 cores of 2 threads, one of them kept for the system. */
static const struct {
	uint16_t core_spec, threads_per_core;
	uint32_t cpus;
} cpu_counts[] = {
	{ NONE16, NONE16, 14 }, { NONE16, 1, 7 },	    { 0, NONE16, 16 },
	{ 2, NONE16, 12 },	{ 0x8000 | 3, NONE16, 13 }, { 99, NONE16, 0 },
};

START_TEST(a_node_offers_the_cpus_left_to_the_job)
{
	struct job_spec_node node = { .real_memory = 1000,
				      .mem_spec_limit = 100,
				      .tot_cores = 8,
				      .cpus = 16,
				      .cpus_efctv = 14,
				      .tpc = 2 };
	struct job_spec_site site = { 0 };
	struct job_spec job = _plain_job();
	struct avail_request request;

	job.sharing.core_spec = cpu_counts[_i].core_spec;
	job.threads_per_core = cpu_counts[_i].threads_per_core;
	request = job_spec_request(&job, &site);
	ck_assert_uint_eq(job_spec_share(&request, &node).cpus,
			  cpu_counts[_i].cpus);
	ck_assert_uint_eq(job_spec_share(&request, &node).usable_mb, 900);
}
END_TEST

void add_tests(TCase *tests)
{
	add_table(tests, a_partition_overrides_the_default, defaults);
	add_table(tests, memory_falls_under_its_rule, memories);
	add_table(tests, task_counts_are_those_given, task_counts);
	tcase_add_test(tests, a_partition_can_turn_off_the_gpu_default);
	add_table(tests, who_has_its_nodes_alone, sharings);
	tcase_add_test(tests, suspension_takes_gang);
	add_table(tests, a_node_offers_the_cpus_left_to_the_job, cpu_counts);
}
