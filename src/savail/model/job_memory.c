/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job holds on its nodes. */

#include "model/job_memory.h"

#include "avail_math.h"
#include "slurm/lost_memory.h"
#include "slurm/node.h"
#include "slurm/tres.h"

/* Returns false if the replies do not agree on the job's nodes. */
static bool _read_nodes(const struct cluster_state *cluster,
			const struct job_request *request,
			struct job_memory *sized)
{
	const job_resources_t *resources = request->job->job_resrcs;

	for_each_index(index, request->job->node_inx) {
		const node_info_t *node = cluster_node(cluster, index);
		uint32_t position = sized->count;
		uint32_t cpus;

		if (!node || (position == resources->nhosts))
			return false;
		cpus = resources->cpus[position];
		sized->nodes[position] = node;
		sized->shares[position] = job_request_share(request, node);
		sized->shares[position].cpus =
			request->sizing.whole_cores ?
				job_request_usable_cpus(request, node, cpus) :
				cpus;
		sized->count++;
	}
	return sized->count == resources->nhosts;
}

void job_memory_fill(struct job_memory *sized, const struct job_request *under)
{
	sized->rule = avail_rule(&under->sizing);
	sized->fits = avail_size(&under->sizing, sized->shares, sized->count,
				 AVAIL_MAY_TRIM);
	sized->total_mb =
		avail_total_mb(sized->shares, sized->count, UINT64_MAX);
}

void job_memory_take_off_losses(struct job_memory *sized,
				const struct cluster_state *cluster,
				const struct job_request *under)
{
	struct avail_share *own = sized->shares;

	sized->shares = xcalloc(sized->count + 1, sizeof(*own));
	for (uint32_t i = 0; i < sized->count; i++) {
		sized->shares[i] = job_request_share_after_loss(
			under, sized->nodes[i],
			lost_memory_mb(cluster, sized->nodes[i]));
		sized->shares[i].cpus = own[i].cpus;
	}
	job_memory_fill(sized, under);
	xfree(own);
}

static bool _is_within(uint64_t total_mb, const void *most_mb)
{
	return total_mb <= *(const uint64_t *) most_mb;
}

void job_memory_limit_rounding(struct job_memory *sized, uint64_t most_mb)
{
	avail_limit_rounding(sized->shares, sized->count, _is_within, &most_mb);
	sized->total_mb =
		avail_total_mb(sized->shares, sized->count, UINT64_MAX);
}

/*
 * Slurm keeps neither the Extra nor the use of limits from a job's start. So
 * infer what the rounding gave way to, and what a --mem=0 job found lost.
 */
static void _allow_for_its_start(struct job_memory *sized, bool losses_count)
{
	for (uint32_t i = 0; i < sized->count; i++) {
		struct avail_share *share = &sized->shares[i];
		uint64_t short_mb =
			avail_sub(share->hold_mb, sized->held_mb[i]);

		if (short_mb <= share->rounding_mb) {
			avail_cut_rounding(share,
					   share->rounding_mb - short_mb);
		} else if (losses_count && (sized->rule == AVAIL_RULE_NODE) &&
			   sized->nodes[i]->extra && sized->held_mb[i] &&
			   (share->hold_mb ==
			    node_usable_mb(sized->nodes[i]))) {
			share->hold_mb = share->usable_mb = sized->held_mb[i];
			sized->lost_mb += short_mb;
		}
	}
	sized->total_mb =
		avail_total_mb(sized->shares, sized->count, UINT64_MAX);
}

struct job_memory job_memory_size(const struct cluster_state *cluster,
				  const struct job_request *request,
				  enum avail_policy policy)
{
	const job_resources_t *resources = request->job->job_resrcs;
	struct job_request under = job_request_under(request, policy);
	struct job_memory sized = {
		.nodes = xcalloc(resources->nhosts + 1, sizeof(node_info_t *)),
		.shares = xcalloc(resources->nhosts + 1, sizeof(*sized.shares)),
		.held_mb = resources->memory_allocated,
	};

	if (!_read_nodes(cluster, &under, &sized))
		sized.count = 0;
	job_memory_fill(&sized, &under);
	if (policy == request->in_force)
		_allow_for_its_start(&sized, lost_memory_counts(cluster));
	sized.matches = sized.count;
	for (uint32_t i = 0; i < sized.count; i++)
		sized.matches &= (sized.shares[i].hold_mb == sized.held_mb[i]);
	return sized;
}

enum avail_policy job_memory_origin(const struct cluster_state *cluster,
				    const struct job_request *request)
{
	const enum avail_policy order[] = {
		request->in_force, AVAIL_POLICY_CONS_TRES,
		AVAIL_POLICY_REQUESTED, AVAIL_POLICY_STRICT, AVAIL_POLICY_CAPPED
	};

	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		struct job_memory sized =
			job_memory_size(cluster, request, order[i]);

		job_memory_free(&sized);
		if (sized.matches)
			return order[i];
	}
	return AVAIL_POLICY_COUNT;
}

bool job_memory_recall_settings(const struct cluster_state *cluster,
				struct job_request *request)
{
	const job_info_t *job = request->job;
	uint64_t cpus = tres_count(job->tres_req_str, "cpu");
	struct job_request earlier[3];
	size_t count = 1;

	if (job_memory_origin(cluster, request) != AVAIL_POLICY_COUNT)
		return false;

	earlier[0] = *request;
	earlier[0].sizing.max_mb_per_node = 0;
	earlier[0].sizing.max_mb_per_cpu = 0;
	earlier[0].sizing.checked_mb_per_cpu = 0;
	if (request->sizing.site_default && !job->pn_min_memory) {
		earlier[1] = earlier[2] = earlier[0];
		earlier[1].sizing.unit = AVAIL_PER_NODE;
		earlier[1].sizing.mb = 0;
		earlier[2].sizing.unit = AVAIL_PER_CPU;
		earlier[2].sizing.mb =
			tres_count(job->tres_req_str, "mem") / MAX(cpus, 1);
		count = 3;
	}
	for (size_t i = 0; i < count; i++) {
		if (job_memory_origin(cluster, &earlier[i]) !=
		    AVAIL_POLICY_COUNT) {
			*request = earlier[i];
			return true;
		}
	}
	return false;
}

uint64_t job_memory_total_mb(const job_info_t *job)
{
	uint64_t mb = 0;

	for (uint32_t i = 0; i < job->job_resrcs->nhosts; i++)
		mb = avail_add(mb, job->job_resrcs->memory_allocated[i]);
	return mb;
}

void job_memory_free(struct job_memory *sized)
{
	xfree(sized->nodes);
	xfree(sized->shares);
}
