/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Judging a job against its QOS and association by what it will hold. */

#include <string.h>

#include "avail_math.h"
#include "memory/acct_limits.h"
#include "slurm/job_fields.h"

typedef struct {
	uint32_t nodes;
	uint64_t cpus;
	uint64_t mb;
	uint64_t least_mb; /* on one node */
	uint64_t most_mb;
} usage_t;

extern bool acct_limits_enforced(const job_record_t *job)
{
	return (accounting_enforce & ACCOUNTING_ENFORCE_LIMITS) &&
	       job->tres_req_cnt;
}

/* Ask Slurm's own check, without letting it set the job's reason. */
static bool _allowed(job_record_t *job, usage_t usage)
{
	uint64_t *tres = xcalloc(slurmctld_tres_cnt, sizeof(*tres));
	job_fields_t own = job_fields_borrow(job, JOB_FIELDS_REASON);
	bool allowed;

	memcpy(tres, job->tres_req_cnt, slurmctld_tres_cnt * sizeof(*tres));
	tres[TRES_ARRAY_CPU] = usage.cpus;
	tres[TRES_ARRAY_MEM] = usage.mb;
	tres[TRES_ARRAY_NODE] = usage.nodes;
	tres[TRES_ARRAY_BILLING] = (uint64_t) assoc_mgr_tres_weighted(
		tres, job->part_ptr->billing_weights, slurm_conf.priority_flags,
		false);

	allowed = acct_policy_job_runnable_post_select(job, tres, false);
	job_fields_restore(&own);

	xfree(tres);
	return allowed;
}

/* The CPU count that Slurm goes by. */
static uint32_t _counted_cpus(const job_record_t *job)
{
	return job->total_cpus ? job->total_cpus : job->details->min_cpus;
}

/*
 * What a sized allocation counts for. The rounding is left out, as it gives way
 * to any limit.
 */
static usage_t _usage(const job_test_t *test, const allocation_t *allocation)
{
	usage_t usage = { .nodes = allocation->count, .least_mb = UINT64_MAX };

	for (uint32_t i = 0; i < allocation->count; i++) {
		const struct avail_share *share = &allocation->shares[i];
		uint64_t mb = share->hold_mb - share->rounding_mb;

		usage.cpus += allocation->nodes[i].node->cpus_efctv;
		usage.mb = avail_add(usage.mb, mb);
		usage.least_mb = MIN(usage.least_mb, mb);
		usage.most_mb = MAX(usage.most_mb, mb);
	}
	if (!test->request->whole_node)
		usage.cpus = _counted_cpus(test->job);
	return usage;
}

static usage_t _true_usage(const job_test_t *test)
{
	allocation_t allocation = allocation_read(test);
	usage_t usage;

	avail_size(test->request, allocation.shares, allocation.count,
		   AVAIL_MAY_TRIM);
	usage = _usage(test, &allocation);
	allocation_free(&allocation);
	return usage;
}

/*
 * The memory that the later components of a heterogeneous job ask for. They are
 * found by id, as Slurm may hold the lock of the leader's het_job_list.
 */
static uint64_t _later_components_mb(const job_record_t *job)
{
	const job_record_t *next;
	uint64_t mb = 0;

	for (uint32_t id = job->job_id + 1;
	     job->het_job_id && (next = find_job_record(id)) &&
	     (next->het_job_id == job->het_job_id);
	     id++)
		if (next->tres_req_cnt)
			mb = avail_add(mb, next->tres_req_cnt[TRES_ARRAY_MEM]);
	return mb;
}

typedef struct {
	job_record_t *job;
	usage_t usage;
} rounded_t;

static bool _allows_total(uint64_t total_mb, const void *arg)
{
	const rounded_t *rounded = arg;
	usage_t usage = rounded->usage;

	usage.mb = avail_add(total_mb, _later_components_mb(rounded->job));
	return _allowed(rounded->job, usage);
}

extern void acct_limits_cut_rounding(const job_test_t *test,
				     allocation_t *allocation)
{
	if (test->job->job_resrcs && acct_limits_enforced(test->job))
		avail_limit_rounding(
			allocation->shares, allocation->count, _allows_total,
			&(rounded_t){ test->job, _usage(test, allocation) });
}

/*
 * Slurm checks a per-node limit only against the job's average, so a job on
 * nodes of 1000 and 2000 MB passes a limit of 1500. Check its largest node.
 */
static bool _largest_node_allowed(const job_test_t *test, usage_t usage)
{
	job_record_t *job = test->job;
	usage_t smallest = { .nodes = 1, .cpus = 1, .mb = usage.least_mb };
	usage_t largest = { .nodes = 1, .cpus = 1, .mb = usage.most_mb };

	if (test->request->policy == AVAIL_POLICY_CAPPED)
		return true;
	return (usage.least_mb == usage.most_mb) || _allowed(job, largest) ||
	       !_allowed(job, smallest);
}

extern bool acct_limits_want_smaller(const job_test_t *test, uint64_t *mb)
{
	usage_t usage = _true_usage(test);
	uint64_t too_much;

	/* Smaller nodes may have fewer CPUs too: let memory alone decide. */
	usage.cpus = MAX(test->job->details->min_cpus, usage.nodes);
	if (!usage.nodes ||
	    (_allowed(test->job, usage) && _largest_node_allowed(test, usage)))
		return false;

	too_much = usage.most_mb;
	for (*mb = 0; (too_much - *mb) > 1;) {
		uint64_t middle = *mb + ((too_much - *mb) / 2);

		usage.mb = middle * usage.nodes;
		if (_allowed(test->job, usage))
			*mb = middle;
		else
			too_much = middle;
	}
	return *mb;
}

extern bool acct_limits_stop_only_cons_tres(const job_test_t *test)
{
	const job_resources_t *resources = test->job->job_resrcs;
	usage_t ours = _true_usage(test), theirs = ours;

	theirs.mb = 0;
	for (uint32_t i = 0; i < resources->nhosts; i++)
		theirs.mb =
			avail_add(theirs.mb, resources->memory_allocated[i]);
	return !_allowed(test->job, theirs) && _allowed(test->job, ours);
}

/* They are found by id, as Slurm may hold the lock of het_job_list. */
static uint32_t _count_components(const job_record_t *job)
{
	const job_record_t *next;
	uint32_t count = job->het_job_offset + 1;

	while ((next = find_job_record(job->het_job_id + count)) &&
	       (next->het_job_id == job->het_job_id))
		count++;
	return count;
}

/*
 * Backfill adds up its guesses for all components of a heterogeneous job, and
 * checks the sum against the group limits. So a guess that is too high can stop
 * the job, even if it passes alone.
 */
static bool _inflates_het_job(const job_test_t *test, usage_t truth,
			      usage_t guess)
{
	job_record_t *job = test->job;

	if (!job->het_job_id || (guess.mb < truth.mb))
		return false;
	if (!(job->details->pn_min_memory & MEM_PER_CPU))
		return avail_rule(test->request) == AVAIL_RULE_NODE;

	/*
	 * We correct the guess by lowering total_cpus, so backfill will then
	 * count too few CPUs. Do that only if the real CPUs of all components
	 * are within the limits.
	 */
	truth.cpus = avail_mul(truth.cpus, _count_components(job));
	return _allowed(job, truth);
}

extern void acct_limits_correct_guess(const job_test_t *test)
{
	job_record_t *job = test->job;
	usage_t truth, guess;
	bool allowed;

	if (job->job_resrcs || !acct_limits_enforced(job) ||
	    (avail_rule(test->request) == AVAIL_RULE_CONS_TRES))
		return;

	guess = truth = _true_usage(test);
	guess.mb = job_get_tres_mem(NULL, job->details->pn_min_memory,
				    _counted_cpus(job), guess.nodes,
				    job->part_ptr, NULL, true, 1, 0);
	if (!truth.nodes || (guess.mb == truth.mb))
		return;
	allowed = _allowed(job, truth);
	if ((allowed == _allowed(job, guess)) &&
	    !(allowed && _inflates_het_job(test, truth, guess)))
		return;

	if (job->details->pn_min_memory & MEM_PER_CPU)
		job->total_cpus = MAX(truth.mb / test->request->mb, 1);
	else if (allowed && job->het_job_id)
		job->details->pn_min_memory = truth.mb / truth.nodes;
	else if (allowed)
		job->details->pn_min_memory = truth.least_mb;
	else
		job->details->pn_min_memory = truth.most_mb;
}
