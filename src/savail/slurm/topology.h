/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The network topology of a partition, as the controller publishes it. */

#ifndef SAVAIL_TOPOLOGY_H
#define SAVAIL_TOPOLOGY_H

#include "slurm/cluster_state.h"
#include "util/node_names.h"

struct network_switch {
	char *name;
	bool leaf;
	struct node_indexes nodes; /* all that are below it */
};

struct topology {
	struct network_switch *switches; /* of topology/tree */
	uint32_t count;
	struct node_indexes *blocks; /* of topology/block */
	uint32_t block_count;
	bool other_kind; /* such as blocks or a torus, or one not told */
};

/* Makes one request if there may be a topology. */
struct topology topology_load(const struct cluster_state *cluster,
			      const partition_info_t *partition,
			      const struct node_names *names);

/*
 * How many of the partition's nodes are sure to have a switch in common:
 * UINT32_MAX for all, or else one, or zero if some node is below no switch.
 */
uint32_t topology_joined_nodes(const struct topology *topology,
			       const struct cluster_state *cluster,
			       const partition_info_t *partition);

/*
 * For each node index, the size of the smallest switch or block that has both
 * that node and this one, or UINT32_MAX if none has. xfree() the result.
 */
uint32_t *topology_distances(const struct topology *topology,
			     const struct cluster_state *cluster,
			     uint32_t index);

void topology_free(struct topology *topology);

#endif
