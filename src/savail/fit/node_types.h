/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The nodes that a partition and a constraint leave, grouped by hardware, so
 * that finding one for a job takes no walk over them all.
 */

#ifndef SAVAIL_NODE_TYPES_H
#define SAVAIL_NODE_TYPES_H

#include "slurm/cluster_state.h"

struct node_types;

/* Must hold for a node if it does for one that is alike but has less memory. */
typedef bool (*node_types_fits_f)(const node_info_t *node, void *arg);

/* Made at the first call with these arguments, and kept until the exit. */
const struct node_types *node_types_get(const struct cluster_state *cluster,
					const partition_info_t *partition,
					const char *constraint);

uint32_t node_types_node_count(const struct node_types *node_types);

/* The node of the lowest Weight that fits, and of those the first; or NULL. */
const node_info_t *node_types_choose(const struct node_types *node_types,
				     node_types_fits_f fits, void *arg);

#endif
