/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a submission would hold on each node, and how sure that is. Slurm's test
 * names the nodes and counts their CPUs in all; the rest is savail's model.
 */

#include "cmd/fit/figures.h"

#include "avail_math.h"
#include "cmd/fit/job_record.h"
#include "model/node_types.h"
#include "model/placement.h"
#include "slurm/site.h"

bool figures_test_counts_as_charged(const struct job_request *request,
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

		if (!figures_test_counts_as_charged(request, node))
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

/* The model deals CPUs as on idle nodes, so move any that are taken. */
static void _keep_to_free_cpus(struct job_memory *held,
			       const struct partition_fit *part_fit)
{
	const node_info_t *first = part_fit->test.cluster->nodes->node_array;
	uint32_t *spare = xcalloc(part_fit->test.cluster->nodes->record_count,
				  sizeof(*spare));
	uint32_t moved = 0;

	for (uint32_t i = 0; i < part_fit->count; i++) {
		const struct node_fit *fit = &part_fit->nodes[i];

		spare[fit->index] =
			fit->causes ?
				fit->share.cpus :
				avail_sub(fit->share.cpus, fit->cpus.allocated);
	}
	for (uint32_t i = 0; i < held->count; i++) {
		uint32_t excess = avail_sub(held->shares[i].cpus,
					    spare[held->nodes[i] - first]);

		held->shares[i].cpus -= excess;
		moved += excess;
	}
	for (uint32_t i = 0; i < held->count; i++) {
		uint32_t more = MIN(moved, spare[held->nodes[i] - first] -
						   held->shares[i].cpus);

		held->shares[i].cpus += more;
		moved -= more;
	}
	xfree(spare);
}

/*
 * On several nodes, cons_tres deals out tasks and GPUs in ways that savail does
 * not follow. With one thread of each core, it also miscounts on mixed nodes.
 */
static bool _has_one_dealing(const struct job_memory *held,
			     const struct job_request *request)
{
	const struct avail_request *sizing = &request->sizing;

	if ((request->job->bitflags & SPREAD_JOB) ||
	    (request->has_added_cpus && sizing->task_total &&
	     (sizing->task_total < sizing->max_tasks_per_node)))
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

/* Whether a submission would come to the same nodes, or to their like. */
static bool _is_plan_sure(const struct diagnosis *found, struct outcome slurm)
{
	const struct cluster_state *cluster = found->part_fit.test.cluster;
	const struct job_request *request = &found->request;

	if (slurm.chose_nodes || slurm.plan->preemptee_job_id ||
	    cluster->config->job_submit_plugins ||
	    site_has_other_filters(cluster->config))
		return false;
	return COMPAT_TEST_WEIGHS_NODES ||
	       (node_types_get(cluster, request->partition,
			       request->job->features)
			->count == 1);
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
			_is_plan_sure(found, slurm) &&
			_has_one_dealing(held, request);
		if (starts_now && (held->count > 1))
			_keep_to_free_cpus(held, &found->part_fit);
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
