/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job holds on its nodes. */

#include "fit/job_memory.h"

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
	for (uint32_t i = 0; i < sized->count; i++)
		sized->total_mb =
			avail_add(sized->total_mb, sized->shares[i].hold_mb);
}

void job_memory_take_off_losses(struct job_memory *sized,
				const struct cluster_state *cluster)
{
	/* Only what is capped at the node's size depends on that. */
	for (uint32_t i = 0; i < sized->count; i++) {
		struct avail_share *share = &sized->shares[i];
		uint64_t hold_mb = share->hold_mb;

		lost_memory_shrink(share, sized->nodes[i],
				   lost_memory_mb(cluster, sized->nodes[i]));
		share->hold_mb = avail_min(hold_mb, share->usable_mb);
		sized->total_mb -= hold_mb - share->hold_mb;
	}
}

/* Slurm keeps no earlier Extra, so a loss at the start is inferred. */
static void _allow_for_losses(struct job_memory *sized)
{
	for (uint32_t i = 0; i < sized->count; i++) {
		struct avail_share *share = &sized->shares[i];
		uint64_t lost_mb = avail_sub(share->hold_mb, sized->held_mb[i]);

		if (!sized->nodes[i]->extra || !sized->held_mb[i] ||
		    (share->hold_mb != node_usable_mb(sized->nodes[i])))
			continue;
		lost_memory_shrink(share, sized->nodes[i], lost_mb);
		share->hold_mb -= lost_mb;
		sized->total_mb -= lost_mb;
		sized->lost_mb += lost_mb;
	}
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
	if (lost_memory_counts(cluster) && (policy == request->in_force))
		_allow_for_losses(&sized);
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
