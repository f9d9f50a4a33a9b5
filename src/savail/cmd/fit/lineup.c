/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The nodes that could join those of a --nodelist, the likeliest first. */

#include "cmd/fit/lineup.h"

#include <stdlib.h>

#include "slurm/topology.h"
#include "util/hosts.h"

#define KEY_COUNT 6

struct place {
	const struct node_fit *fit;
	uint32_t keys[KEY_COUNT]; /* the lower, the likelier */
};

static int _likeliest_first(const void *x, const void *y)
{
	const struct place *a = x, *b = y;

	for (int i = 0; i < KEY_COUNT; i++)
		if (a->keys[i] != b->keys[i])
			return (a->keys[i] < b->keys[i]) ? -1 : 1;
	return 0;
}

/* cons_tres goes up from the first named node, and then down from it. */
static struct place _place(const struct node_fit *fit, uint32_t first,
			   uint32_t distance, enum lineup_order order)
{
	return (struct place){
		fit,
		{ (lineup_causes(fit) & CAUSES_LASTING) != 0,
		  (order == LINEUP_NEAR_FIRST) ? distance : 0,
		  CAUSE_AVAILABLE - cause_first(lineup_causes(fit)),
		  fit->node->weight, distance,
		  (fit->index > first) ? fit->index : ~fit->index },
	};
}

static void _add_others(struct lineup *lineup,
			const struct partition_fit *part_fit,
			const bool *left_out, enum lineup_order order)
{
	const struct cluster_state *cluster = part_fit->test.cluster;
	const partition_info_t *partition = part_fit->test.request.partition;
	struct node_names names = node_names_index(cluster->nodes);
	struct topology topology = topology_load(cluster, partition, &names);
	uint32_t first = lineup->nodes[0]->index, count = 0;
	uint32_t *distances = topology_distances(&topology, cluster, first);
	struct place *places = xcalloc(part_fit->count, sizeof(*places));

	for (uint32_t i = 0; i < part_fit->count; i++) {
		const struct node_fit *fit = &part_fit->nodes[i];

		if ((fit->partition == partition) && !left_out[fit->index] &&
		    !(fit->causes & CAUSE_BIT(CAUSE_FEATURES)))
			places[count++] = _place(fit, first,
						 distances[fit->index], order);
	}
	qsort(places, count, sizeof(*places), _likeliest_first);
	for (uint32_t i = 0; i < count; i++)
		lineup->nodes[lineup->count++] = places[i].fit;
	lineup->has_blocks = topology.block_count;

	xfree(places);
	xfree(distances);
	topology_free(&topology);
	xfree(names.sorted);
}

struct lineup lineup_make(const struct partition_fit *part_fit,
			  const job_desc_msg_t *desc, enum lineup_order order)
{
	const node_info_msg_t *all = part_fit->test.cluster->nodes;
	bool *named = node_names_select(all, desc->req_nodes, NULL);
	bool *left_out = node_names_select(all, desc->exc_nodes, NULL);
	struct lineup lineup = { .nodes = xcalloc(part_fit->count + 1,
						  sizeof(struct node_fit *)) };

	for (uint32_t i = 0; i < part_fit->count; i++) {
		const struct node_fit *fit = &part_fit->nodes[i];

		if (!named[fit->index])
			continue;
		lineup.nodes[lineup.count++] = fit;
		left_out[fit->index] = true;
	}
	if (lineup.count && (lineup.count == hosts_count(desc->req_nodes))) {
		lineup.named = lineup.count;
		_add_others(&lineup, part_fit, left_out, order);
	}
	xfree(named);
	xfree(left_out);
	return lineup;
}

uint32_t lineup_enough(const struct lineup *lineup,
		       const struct partition_fit *part_fit)
{
	uint32_t too_few = lineup->named - 1, enough = lineup->count, gone = 0;

	if (!partition_fit_among(part_fit, gone, lineup->nodes, enough))
		gone = ~CAUSES_LASTING;
	if (!partition_fit_among(part_fit, gone, lineup->nodes, enough))
		return lineup->named;
	while ((enough - too_few) > 1) {
		uint32_t middle = (too_few + enough) / 2;

		if (partition_fit_among(part_fit, gone, lineup->nodes, middle))
			enough = middle;
		else
			too_few = middle;
	}
	return enough;
}

char *lineup_hosts(const struct lineup *lineup, uint32_t count)
{
	hostlist_ptr hosts = hosts_new(NULL);

	for (uint32_t i = 0; i < count; i++)
		slurm_hostlist_push_host(hosts, lineup->nodes[i]->node->name);
	return hosts_fold(hosts);
}

char *lineup_others(const struct lineup *lineup,
		    const struct partition_fit *part_fit, uint32_t count)
{
	char *hosts = lineup_hosts(lineup, count);
	char *others = node_names_others(part_fit->test.cluster->nodes, hosts);

	xfree(hosts);
	return others;
}
