/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The nodes that a partition and a constraint leave, grouped by hardware, so
 * that finding some for a job takes no test of them all.
 */

#ifndef SAVAIL_NODE_TYPES_H
#define SAVAIL_NODE_TYPES_H

#include "slurm/cluster_state.h"

/* Nodes that differ only in memory. */
struct node_type {
	const node_info_t **nodes; /* by ascending memory */
	uint32_t count;
};

struct node_types {
	const partition_info_t *partition;
	const char *constraint;
	struct node_type *types;
	uint32_t count;
	struct typed_node *nodes; /* by Weight, and then in node order */
	uint32_t node_count;
};

typedef bool (*node_test_f)(const node_info_t *node, void *arg);

/* Made at the first call with these arguments, and kept until the exit. */
const struct node_types *node_types_get(const struct cluster_state *cluster,
					const partition_info_t *partition,
					const char *constraint);

/* Whether the two are of one type and have the same memory. */
bool node_types_alike(const node_info_t *a, const node_info_t *b);

/* The node at a position by Weight; count like nodes in a row start there. */
const node_info_t *node_types_run(const struct node_types *node_types,
				  uint32_t position, uint32_t *count);

/*
 * Offer take() each node that suits(), the lowest Weight first, until it
 * returns true. Once a node does not suit, none of its type with as little
 * memory is tried.
 */
void node_types_offer(const struct node_types *node_types, node_test_f suits,
		      node_test_f take, void *arg);

#endif
