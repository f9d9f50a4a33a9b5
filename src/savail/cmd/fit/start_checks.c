/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What can still stop a job once Slurm's test has it start now. */

#include "cmd/fit/start_checks.h"

#include "avail_math.h"
#include "cmd/fit/figures.h"
#include "cmd/fit/job_record.h"
#include "util/node_names.h"

/* Some of the planned nodes, and the least CPUs that the job has on them. */
struct claim {
	const char *nodes;
	uint64_t cpus;
	uint64_t usable_mb, allocated_mb, lost_mb;
};

static void _add_node(struct claim *claim, const struct node_fit *fit)
{
	claim->cpus += fit->share.cpus;
	claim->usable_mb = avail_add(claim->usable_mb, fit->memory.usable);
	claim->allocated_mb =
		avail_add(claim->allocated_mb, fit->memory.allocated);
	claim->lost_mb = avail_add(claim->lost_mb, fit->lost_mb);
}

static uint64_t _free_mb(const struct claim *claim)
{
	return avail_sub(claim->usable_mb, claim->allocated_mb);
}

/*
 * cons_tres counts the memory of whole cores and sockets only as a job starts,
 * and then tries no other nodes.
 */
static struct obstacle _check_memory(const struct diagnosis *found,
				     const will_run_response_msg_t *plan)
{
	const struct partition_fit *part_fit = &found->part_fit;
	const struct avail_request *sizing = &found->request.sizing;
	struct claim all = { .nodes = plan->node_list }, worst;
	bool *planned, is_certain = true;
	uint64_t unused;

	if ((sizing->unit != AVAIL_PER_CPU) || !sizing->counts_memory ||
	    sizing->whole_node ||
	    job_spec_given(found->request.job->threads_per_core) ||
	    (found->cause != CAUSE_AVAILABLE))
		return (struct obstacle){ 0 };

	planned = node_names_select(part_fit->test.cluster->nodes,
				    plan->node_list, NULL);
	for (uint32_t i = 0; i < part_fit->count; i++) {
		const struct node_fit *fit = &part_fit->nodes[i];

		if (!planned[fit->index])
			continue;
		_add_node(&all, fit);
		is_certain &= figures_test_counts_as_charged(&found->request,
							     fit->node);
	}
	/* A node has at least the CPUs that the others cannot take. */
	unused = avail_sub(all.cpus, plan->proc_cnt);
	all.cpus = plan->proc_cnt;
	worst = all;
	for (uint32_t i = 0; i < part_fit->count; i++) {
		const struct node_fit *fit = &part_fit->nodes[i];
		struct claim one = { .nodes = fit->node->name };

		if (!planned[fit->index])
			continue;
		_add_node(&one, fit);
		one.cpus = avail_sub(one.cpus, unused);
		if (avail_mul(one.cpus, sizing->mb) > _free_mb(&one))
			worst = one;
	}
	xfree(planned);
	if (avail_mul(worst.cpus, sizing->mb) <= _free_mb(&worst))
		return (struct obstacle){ 0 };

	return (struct obstacle){
		.cause = worst.allocated_mb ? CAUSE_MEMORY_ALLOCATED :
			 worst.lost_mb	    ? CAUSE_MEMORY_LOST :
					      CAUSE_MEMORY_TOO_SMALL,
		.is_certain = is_certain,
		.reason = xstrdup_printf(
			"Slurm %s round it up to %" PRIu64
			" CPUs on %s, which come to %" PRIu64
			" MB where %" PRIu64
			" MB are free. It then waits, even beside other nodes with room. Ask for its memory with --mem",
			is_certain ? "would" : "may", worst.cpus, worst.nodes,
			avail_mul(worst.cpus, sizing->mb), _free_mb(&worst)),
	};
}

static bool _may_count(const struct limit *limit, const job_info_t *own,
		       const job_info_t *other)
{
	if (limit->qos && (limit->owner == LIMIT_OF_QOS) &&
	    xstrcmp(other->qos, limit->qos->name))
		return false;
	return (limit->scope != LIMIT_PER_USER) ||
	       (other->user_id == own->user_id);
}

/* Whether a job that the limit may count is on the node already. */
static bool _is_counted(const struct fit_test *test, const struct node_fit *fit,
			const struct limit *limit)
{
	for_each_occupant(occupant, test->node_jobs, fit->index)
		if (_may_count(limit, test->request.job, occupant->job))
			return true;
	/* PrivateData hides only other users' jobs. */
	return (limit->scope != LIMIT_PER_USER) &&
	       order_is_hidden(test->cluster->config);
}

/* A node that several jobs share counts once, and Slurm prefers such nodes. */
static bool _needs_more_nodes(const struct partition_fit *part_fit,
			      const struct limit *limit)
{
	uint64_t counted = 0;

	if ((limit->measure != LIMIT_TRES) || xstrcmp(limit->tres, "node"))
		return false;
	for (uint32_t i = 0; i < part_fit->count; i++)
		counted += !part_fit->nodes[i].causes &&
			   _is_counted(&part_fit->test, &part_fit->nodes[i],
				       limit);
	return avail_add(avail_sub(limit->needed, counted), limit->used) >
	       limit->value;
}

/* The limits count all the nodes that the job gets, not the least it asks. */
static struct obstacle _check_limits(const struct submission *submission,
				     const struct diagnosis *found,
				     const will_run_response_msg_t *plan)
{
	const struct cluster_state *cluster = found->part_fit.test.cluster;
	struct obstacle obstacle = { .cause = CAUSE_LIMIT };
	struct job_request planned;
	struct limits limits;

	if (!found->limits.accounting.info)
		return obstacle;
	planned = job_record_request(cluster, submission,
				     found->request.partition, plan->node_list);
	limits = limits_check(cluster, &planned);
	for (uint32_t i = 0; !obstacle.is_certain && (i < limits.count); i++) {
		const struct limit *limit = &limits.exceeded[i];

		obstacle.is_certain =
			(limit->qos || limit->assoc) &&
			(limit->certain ||
			 _needs_more_nodes(&found->part_fit, limit));
		if (obstacle.is_certain) {
			char *words = limit_explain(&limits, limit);

			obstacle.reason = xstrdup_printf(
				"Slurm would give it %s. There %s",
				plan->node_list, words);
			xfree(words);
		}
	}
	limits_free(&limits);
	return obstacle;
}

/* A job has no priority until it is submitted. */
static struct obstacle _check_queue(const struct diagnosis *found)
{
	const job_info_t *ahead = found->order.ahead;

	if (!found->order.planned ||
	    !xstrcmp(ahead->partition, found->request.partition->name))
		return (struct obstacle){ 0 };
	return (struct obstacle){
		.cause = CAUSE_PRIORITY,
		.reason = xstrdup_printf(
			"Backfill keeps nodes that it needs for job %u, and it waits if it gets a lower priority than that",
			ahead->job_id),
	};
}

struct obstacle start_checks_run(const struct submission *submission,
				 const struct diagnosis *found,
				 const will_run_response_msg_t *plan)
{
	struct obstacle obstacle = _check_limits(submission, found, plan);

	if (!obstacle.reason)
		obstacle = _check_memory(found, plan);
	return obstacle.reason ? obstacle : _check_queue(found);
}
