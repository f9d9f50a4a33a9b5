/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a submission would hold on each node, and how sure that is. Slurm's test
 * names the nodes and counts their CPUs in all; the rest is savail's model.
 */

#include "cmd/fit/figures.h"

#include "avail_math.h"
#include "cmd/fit/job_record.h"
#include "model/placement.h"
#include "util/node_names.h"

/* The test counts unused threads, and the specialized cores of a socket. */
static bool _test_counts_as_charged(const struct job_request *request,
				    const node_info_t *node)
{
	return !request->sizing.whole_node &&
	       (job_request_share(request, node).cpus ==
		(request->sizing.whole_sockets ? node->cpus :
						 node->cpus_efctv));
}

/*
 * Returns whether the CPUs add up to the count of Slurm's test. If they do not,
 * as where binding to GPUs takes more, fill the nodes, or deal the CPUs evenly.
 */
static bool _match_cpus(struct job_memory *held,
			const struct job_request *request, uint32_t total)
{
	uint64_t sum = 0, all = 0;
	bool can_be_even = !(total % held->count);

	for (uint32_t i = 0; i < held->count; i++) {
		const node_info_t *node = held->nodes[i];

		if (!_test_counts_as_charged(request, node))
			return false;
		sum += held->shares[i].cpus;
		all += node->cpus_efctv;
		can_be_even &=
			(node->cpus_efctv == held->nodes[0]->cpus_efctv) &&
			(node->threads == held->nodes[0]->threads);
	}
	if (sum == total)
		return true;
	for (uint32_t i = 0;
	     (can_be_even || (all == total)) && (i < held->count); i++)
		held->shares[i].cpus = can_be_even ? (total / held->count) :
						     held->nodes[i]->cpus_efctv;
	return (held->count == 1) || (all == total);
}

/*
 * On several nodes, cons_tres deals out tasks and GPUs in ways that savail does
 * not follow. With one thread of each core, it also miscounts on mixed nodes.
 */
static bool _has_one_dealing(const struct job_memory *held,
			     const struct job_request *request)
{
	const struct avail_request *sizing = &request->sizing;

	if (request->job->bitflags & SPREAD_JOB)
		return false;
	if (held->count == 1)
		return true;
	for (uint32_t i = 0; job_spec_given(request->job->threads_per_core) &&
			     (i < held->count);
	     i++)
		if (held->nodes[i]->threads != held->nodes[0]->threads)
			return false;
	if (sizing->whole_node)
		return !sizing->gpus_per_job && !request->has_added_cpus;
	return !job_request_has_gpus(sizing) && !sizing->task_total;
}

struct held_figures figures_find(const struct submission *submission,
				 const struct diagnosis *found,
				 struct outcome slurm, bool starts_now)
{
	const struct cluster_state *cluster = found->part_fit.test.cluster;
	const struct job_request *request = &found->request;
	struct job_request under =
		job_request_under(request, request->in_force);
	struct held_figures figures = { 0 };
	struct job_memory *held = &figures.memory;

	if (slurm.plan) {
		struct job_request planned = job_record_request(
			cluster, submission, request->partition,
			slurm.plan->node_list);

		*held = placement_find(cluster, &planned, planned.in_force);
		figures.as_planned = held->fits;
	}
	if (figures.as_planned) {
		figures.is_exact =
			(request->sizing.whole_node ||
			 _match_cpus(held, request, slurm.plan->proc_cnt)) &&
			!slurm.chose_nodes && _has_one_dealing(held, request);
		job_memory_fill(held, &under);
	} else if (!found->part_fit.own.confined) {
		job_memory_free(held);
		*held = placement_find(cluster, request, request->in_force);
	}
	if (!held->fits)
		held->count = 0;
	else if (starts_now)
		job_memory_take_off_losses(held, cluster, &under);
	job_memory_limit_rounding(held, found->limits.most_mb);
	return figures;
}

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

struct overflow figures_overflow(const struct diagnosis *found,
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
		return (struct overflow){ 0 };

	planned = node_names_select(part_fit->test.cluster->nodes,
				    plan->node_list, NULL);
	for (uint32_t i = 0; i < part_fit->count; i++) {
		const struct node_fit *fit = &part_fit->nodes[i];

		if (!planned[fit->index])
			continue;
		_add_node(&all, fit);
		is_certain &=
			_test_counts_as_charged(&found->request, fit->node);
	}
	/* A node has at least the CPUs that the others cannot take. */
	unused = avail_sub(all.cpus, plan->proc_cnt);
	all.cpus = plan->proc_cnt;
	worst = all;
	for (uint32_t i = 0; i < part_fit->count; i++) {
		const struct node_fit *fit = &part_fit->nodes[i];
		struct claim one = { .nodes = fit->node->name };

		_add_node(&one, fit);
		one.cpus = avail_sub(one.cpus, unused);
		if (planned[fit->index] &&
		    (avail_mul(one.cpus, sizing->mb) > _free_mb(&one)))
			worst = one;
	}
	xfree(planned);
	if (avail_mul(worst.cpus, sizing->mb) <= _free_mb(&worst))
		return (struct overflow){ 0 };

	return (struct overflow){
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
