/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a pending job of many nodes would hold. In an even deal the first nodes
 * have one task more than the rest, so two nodes stand for a run of like ones.
 */

#include "model/wide_job.h"

#include "avail_layout.h"
#include "avail_math.h"
#include "model/node_fit.h"
#include "model/node_types.h"
#include "model/placement.h"

#define FEWEST_NODES 32

struct deal {
	struct fit_test test;
	uint32_t nodes; /* zero until the first that suits is found */
	uint32_t first_room; /* that node's, in tasks */
	uint32_t dealt; /* nodes */
	uint64_t total_mb;
};

static bool _deals_evenly(const struct job_request *request)
{
	const struct avail_request *sizing = &request->sizing;
	const job_info_t *job = request->job;

	return (request->max_nodes >= FEWEST_NODES) && !job->req_nodes &&
	       !job->exc_nodes && !sizing->gpus_per_job &&
	       !sizing->overcommit &&
	       (sizing->mb || !sizing->replaced_mb_per_gpu) &&
	       (sizing->tasks_per_node ||
		(sizing->launched_stride == AVAIL_STRIDE_EVEN));
}

/* Without whole nodes cons_tres fills each in turn, which may round less. */
static bool _depends_on_deal(const struct job_request *request,
			     const struct avail_share *share)
{
	const struct avail_request *sizing = &request->sizing;

	if (sizing->whole_node || sizing->tasks_per_node ||
	    (request->tasks <= request->min_nodes))
		return false;
	if (sizing->unit == AVAIL_PER_NODE)
		return !sizing->mb && sizing->max_mb_per_cpu;
	return sizing->min_cpus_per_node || sizing->cpus_per_gpu ||
	       (sizing->cpus_per_task % MAX(share->cpus_per_core, 1));
}

/* Deal to a run of like nodes. False if they cannot take an even part. */
static bool _deal_to(struct deal *deal, const struct node_fit *fit,
		     uint32_t count)
{
	struct job_request pair = deal->test.request;
	uint32_t tasks = MAX(pair.tasks, deal->nodes);
	uint32_t each = tasks / deal->nodes, odd = tasks % deal->nodes;
	uint32_t fuller = MIN(count, avail_sub(odd, deal->dealt));
	struct avail_share shares[2] = { fit->share, fit->share };
	uint32_t parts[2] = { each + (odd > 0), each };

	if (pair.sizing.tasks_per_node)
		parts[0] = parts[1] = pair.sizing.tasks_per_node;
	if ((node_fit_tasks(&deal->test, fit, 0) < parts[0]) ||
	    _depends_on_deal(&pair, &fit->share))
		return false;

	pair.sizing.tasks = parts[0] + parts[1];
	for (size_t i = 0; i < ARRAY_SIZE(shares); i++)
		shares[i].cpus =
			node_fit_cpus(&pair, fit->node, &fit->share,
				      (struct portion){ .tasks = parts[i] });
	if (!avail_size(&pair.sizing, shares, 2, AVAIL_NO_TRIM))
		return false;
	deal->total_mb = avail_add(
		deal->total_mb,
		avail_add(avail_mul(shares[0].hold_mb, fuller),
			  avail_mul(shares[1].hold_mb, count - fuller)));
	deal->dealt += count;
	return true;
}

/* A job that may take more than its least nodes takes what its tasks fill. */
static bool _count_nodes(struct deal *deal, uint32_t room)
{
	const struct job_request *request = &deal->test.request;

	if (!deal->nodes) {
		deal->first_room = room;
		deal->nodes = MAX(request->min_nodes,
				  ((request->tasks - 1) / room) + 1);
	}
	return (deal->nodes >= FEWEST_NODES) &&
	       (deal->nodes <= request->max_nodes) &&
	       ((deal->nodes == request->min_nodes) ||
		(room == deal->first_room));
}

static bool _total(const struct cluster_state *cluster,
		   const struct job_request *request, enum avail_policy policy,
		   uint64_t *total_mb)
{
	const struct node_types *types = node_types_get(
		cluster, request->partition, request->job->features);
	struct deal deal = {
		.test = { cluster,
			  .request = job_request_under(request, policy) },
	};
	struct portion all = node_fit_whole_job(request);

	deal.test.least =
		node_fit_least(request, all, request->max_nodes - 1, all);
	for (uint32_t at = 0, count; at < types->node_count; at += count) {
		struct node_fit fit = { .node = node_types_run(types, at,
							       &count) };
		uint32_t room;

		node_fit_judge(&deal.test, &fit);
		room = fit.causes ? 0 : node_fit_tasks(&deal.test, &fit, 0);
		if (!room)
			continue;
		if (!_count_nodes(&deal, room) ||
		    !_deal_to(&deal, &fit, MIN(count, deal.nodes - deal.dealt)))
			return false;
		if (deal.dealt == deal.nodes) {
			*total_mb = deal.total_mb;
			return true;
		}
	}
	*total_mb = NO_VAL64;
	return true;
}

bool wide_job_total(const struct cluster_state *cluster,
		    const struct job_request *request, enum avail_policy policy,
		    uint64_t *total_mb)
{
	struct job_request under = job_request_under(request, policy);

	if (!_deals_evenly(request) || placement_over_max_mem(request))
		return false;
	if (avail_defers_to_cons_tres(&under.sizing)) {
		if (!_total(cluster, request, AVAIL_POLICY_CONS_TRES, total_mb))
			return false;
		if ((*total_mb != NO_VAL64) ||
		    placement_waits_for_another(cluster, request))
			return true;
	}
	return _total(cluster, request, policy, total_mb);
}
