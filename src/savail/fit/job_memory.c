/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job that has started holds. */

#include "fit/job_memory.h"

#include "avail_math.h"

/* Returns false if the replies do not agree on the job's nodes. */
static bool _read_nodes(const struct survey *survey,
			const struct demand *demand, struct holding *holding)
{
	const job_resources_t *resources = demand->job->job_resrcs;

	for_each_index(index, demand->job->node_inx) {
		const node_info_t *node = survey_node(survey, index);
		uint32_t position = holding->count;
		uint32_t cpus;

		if (!node || (position == resources->nhosts))
			return false;
		cpus = resources->cpus[position];
		holding->nodes[position] = node;
		holding->shares[position] = demand_share(demand, node);
		holding->shares[position].cpus =
			demand->whole_cores ?
				demand_usable_cpus(demand, node, cpus) :
				cpus;
		holding->count++;
	}
	return holding->count == resources->nhosts;
}

struct holding holding_size(const struct survey *survey,
			    const struct demand *demand, enum regime regime)
{
	const job_resources_t *resources = demand->job->job_resrcs;
	struct demand under = demand_under(demand, regime);
	struct holding holding = {
		.nodes = xcalloc(resources->nhosts + 1, sizeof(node_info_t *)),
		.shares =
			xcalloc(resources->nhosts + 1, sizeof(*holding.shares)),
		.held_mb = resources->memory_allocated,
		.rule = avail_rule(&under.request),
	};

	if (!_read_nodes(survey, &under, &holding))
		holding.count = 0;
	holding.fits = avail_size(&under.request, holding.shares, holding.count,
				  AVAIL_MAY_TRIM);
	holding.matches = holding.count;
	for (uint32_t i = 0; i < holding.count; i++) {
		uint64_t mb = holding.shares[i].hold_mb;

		holding.matches &= (mb == holding.held_mb[i]);
		holding.total_mb = avail_add(holding.total_mb, mb);
	}
	return holding;
}

enum regime holding_origin(const struct survey *survey,
			   const struct demand *demand)
{
	const enum regime order[] = { survey->in_force, REGIME_CONS_TRES,
				      REGIME_REQUESTED, REGIME_STRICT,
				      REGIME_CAPPED };

	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		struct holding holding = holding_size(survey, demand, order[i]);

		holding_free(&holding);
		if (holding.matches)
			return order[i];
	}
	return REGIME_COUNT;
}

uint64_t holding_total_mb(const job_info_t *job)
{
	uint64_t mb = 0;

	for (uint32_t i = 0; i < job->job_resrcs->nhosts; i++)
		mb = avail_add(mb, job->job_resrcs->memory_allocated[i]);
	return mb;
}

void holding_free(struct holding *holding)
{
	xfree(holding->nodes);
	xfree(holding->shares);
}
