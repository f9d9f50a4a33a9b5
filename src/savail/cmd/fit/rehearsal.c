/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm's test hands a request straight to the select plugin. The scheduler
 * does more first, so this file does the same, and asks the test at each step:
 *
 * 1. Adjust the request to its partition.
 * 2. For --constraint=[a|b], try the nodes of each feature in turn.
 * 3. For --constraint=a*2, find those nodes alone, and then require them.
 * 4. Choose the rest of the nodes; see node_choice.c.
 */

#include "cmd/fit/rehearsal.h"

#include "avail_math.h"
#include "cmd/fit/adjustments.h"
#include "cmd/fit/node_choice.h"
#include "diagnosis/dealing.h"
#include "util/hosts.h"

static struct outcome _undealt(void)
{
	struct outcome outcome = OUTCOME_NO_NODES;

	outcome.cannot_deal_tasks = true;
	return outcome;
}

/* Exclude the nodes that do not meet this part of the constraint. */
static void _keep_to_part(job_desc_msg_t *desc,
			  const struct partition_fit *part_fit, uint32_t part)
{
	hostlist_ptr hosts = hosts_new(desc->exc_nodes);

	for (uint32_t i = 0; i < part_fit->count; i++)
		if (!(part_fit->nodes[i].parts_met & (UINT32_C(1) << part)) ||
		    (part_fit->nodes[i].causes & CAUSE_BIT(CAUSE_FEATURES)))
			slurm_hostlist_push_host(hosts,
						 part_fit->nodes[i].node->name);
	desc->exc_nodes = hosts_fold(hosts);
	desc->features = NULL;
}

/* The scheduler asks for one CPU on each, but leaves the job all its tasks. */
static job_desc_msg_t _ask_for_part(const struct diagnosis *found,
				    job_desc_msg_t desc, uint32_t part)
{
	const struct avail_request *sizing = &found->request.sizing;
	uint32_t count = found->part_fit.constraint.nodes_for[part];
	uint32_t per_node = job_spec_given(desc.ntasks_per_node);

	/* In [a*1&b*1], a node with both features counts only once. */
	if (xstrchr(desc.features, '[') && desc.req_nodes && part)
		desc.exc_nodes = hosts_join(desc.exc_nodes, desc.req_nodes);
	desc.req_nodes = NULL;
	_keep_to_part(&desc, &found->part_fit, part);
	desc.min_nodes = desc.min_cpus = count;
	/* Any value but "not given" keeps Slurm from raising min_cpus again. */
	desc.overcommit = (desc.overcommit == 1);
	if (!sizing->gpus_per_job && !sizing->gpus_per_task)
		desc.max_nodes = count;
	if (per_node)
		desc.num_tasks = avail_min(avail_mul(count, per_node), NO_VAL);
	return desc;
}

/* The plan has the nodes that sbatch takes, even if it cannot deal to them. */
static struct outcome _find_part(const struct diagnosis *found,
				 const job_desc_msg_t *job, uint32_t part)
{
	const struct avail_request *sizing = &found->request.sizing;
	job_desc_msg_t desc = _ask_for_part(found, *job, part);
	struct trials trials = { found, OUTCOME_NO_NODES };
	bool dealt;

	trials_add(&trials, desc, false);
	if (trials_are_over(&trials) || !sizing->task_total ||
	    sizing->gpus_per_task || job_spec_given(desc.ntasks_per_node))
		return trials.best;

	/* Each node needs room for a task, and a job's only node for all. */
	dealt = trials.best.plan;
	if (job->max_nodes != 1)
		desc.num_tasks = desc.min_nodes;
	desc.min_cpus = avail_min(
		avail_mul(desc.num_tasks, sizing->cpus_per_task), NO_VAL - 1);
	trials_add(&trials, desc, false);
	trials.best.cannot_deal_tasks =
		!dealt && trials.best.plan && COMPAT_DEALING_CAN_FAIL &&
		(!sizing->whole_node ||
		 (trials.best.plan->proc_cnt < job->min_cpus));
	return trials.best;
}

/* Steps 3 and 4 */
static struct outcome _with_counts(const struct diagnosis *found,
				   job_desc_msg_t desc)
{
	const struct constraint *constraint = &found->part_fit.constraint;
	bool cannot_deal = false;
	struct outcome outcome;

	if (!desc.features || !constraint->part_count)
		return node_choice_try(found, desc);
	for (uint32_t part = 0; part < constraint->part_count; part++) {
		outcome = _find_part(found, &desc, part);
		if (!outcome.plan)
			return outcome;
		desc.req_nodes =
			hosts_join(desc.req_nodes, outcome.plan->node_list);
		cannot_deal |= outcome.cannot_deal_tasks;
	}
	/* After a count, the scheduler no longer seeks the top of a range. */
	desc.bitflags |= USE_MIN_NODES;
	desc.features = NULL;
	outcome = node_choice_try(found, desc);
	outcome.chose_nodes = true;
	return (cannot_deal && outcome.plan) ? _undealt() : outcome;
}

/* Step 2 */
static struct outcome _with_alternatives(const struct diagnosis *found,
					 job_desc_msg_t desc)
{
	const struct constraint *constraint = &found->part_fit.constraint;
	struct trials trials = { found, OUTCOME_NO_NODES };

	if (!desc.features || !constraint->alternatives)
		return _with_counts(found, desc);
	for (uint32_t part = 0;
	     (part < constraint->part_count) && !trials_are_over(&trials);
	     part++) {
		job_desc_msg_t within = desc;

		_keep_to_part(&within, &found->part_fit, part);
		trials_consider(&trials, node_choice_try(found, within));
		xfree(within.exc_nodes);
	}
	return trials.best;
}

/*
 * Whether the test, unlike the scheduler, leaves out a node that has not the
 * memory for the job's least CPUs. A whole-node job may need less than that.
 */
static bool _test_drops_a_node(const struct diagnosis *found)
{
	const job_info_t *job = found->request.job;
	uint64_t cpus =
		avail_max(job->pn_min_cpus,
			  avail_mul(job->cpus_per_task, job->ntasks_per_node));
	uint64_t mb = avail_mul(job->pn_min_memory & ~MEM_PER_CPU, cpus);

	if (!found->request.sizing.whole_node || found->never ||
	    !(job->pn_min_memory & MEM_PER_CPU))
		return false;
	for (uint32_t i = 0; i < found->part_fit.count; i++) {
		const struct node_fit *fit = &found->part_fit.nodes[i];

		if (!(fit->causes & CAUSES_LASTING) &&
		    (fit->node->real_memory < mb))
			return true;
	}
	return false;
}

/* Ask only about the nodes, and take savail's word for their memory. */
static struct outcome _without_memory(const struct diagnosis *found,
				      job_desc_msg_t desc)
{
	struct outcome outcome;

	desc.pn_min_memory = 1;
	desc.mem_per_tres = NULL;
	outcome = _with_alternatives(found, desc);
	outcome.chose_nodes = true;
	if (outcome.plan && (found->cause == CAUSE_MEMORY_LOST))
		return (struct outcome){ .error = ESLURM_NODES_BUSY };
	return outcome;
}

static bool _has_too_many_nodes(const struct diagnosis *found,
				const will_run_response_msg_t *plan)
{
	return plan &&
	       (hosts_count(plan->node_list) > found->limits.most_nodes) &&
	       (found->limits.most_nodes >= found->request.min_nodes);
}

bool rehearsal_is_needless(const struct diagnosis *found,
			   const job_desc_msg_t *desc,
			   const will_run_response_msg_t *plan)
{
	return !xstrcmp(plan->part_name, found->request.partition->name) &&
	       !found->request.has_added_cpus &&
	       found->request.partition->max_share &&
	       !trials_has(desc->time_min) &&
	       !found->part_fit.constraint.part_count &&
	       node_choice_is_plain(desc) && !_has_too_many_nodes(found, plan);
}

/* Step 1 */
static job_desc_msg_t _adjust(const struct diagnosis *found,
			      job_desc_msg_t desc)
{
	const struct job_request *request = &found->request;
	uint16_t cpus_per_task = desc.cpus_per_task;

	adjust_request(&desc, found->part_fit.test.cluster, request->partition);
	desc.partition = request->partition->name;
	if (!request->partition->max_share)
		desc.shared = JOB_SHARED_NONE;
	/* The test would take that for -c, which overrides the CPUs per GPU. */
	if (request->sizing.cpus_per_gpu)
		desc.cpus_per_task = cpus_per_task;
	/* Backfill shortens the job if that starts it sooner. */
	if (trials_has(desc.time_min))
		desc.time_limit = desc.time_min;
	return desc;
}

struct outcome rehearse(const struct diagnosis *found, job_desc_msg_t desc)
{
	const struct job_request *request = &found->request;
	struct outcome outcome;

	desc = _adjust(found, desc);
	outcome = _with_alternatives(found, desc);
	if (_has_too_many_nodes(found, outcome.plan)) {
		desc.bitflags |= trials_has(desc.max_nodes) ? 0 : USE_MIN_NODES;
		desc.max_nodes = found->limits.most_nodes;
		outcome = _with_alternatives(found, desc);
	}
	if (outcome_lacks_nodes(outcome) && _test_drops_a_node(found))
		return _without_memory(found, desc);
	if (outcome.plan &&
	    dealing_lacks_added_cpus(request,
				     hosts_count(outcome.plan->node_list)))
		return _undealt();
	return outcome;
}
