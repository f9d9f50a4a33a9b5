/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From the names in Slurm's host ranges to node indexes. */

#ifndef SAVAIL_NODE_NAMES_H
#define SAVAIL_NODE_NAMES_H

#include "util/compat.h"

struct node_names {
	const node_info_t *first; /* the node of index zero */
	const node_info_t **sorted;
	uint32_t count;
};

struct node_indexes {
	uint32_t *indexes;
	uint32_t count;
};

/*
 * One flag for each record of nodes: whether ranges, which may be NULL, names
 * it. Names of no node are added to unknown, if that is set. xfree() the flags.
 */
bool *node_names_select(const node_info_msg_t *nodes, const char *ranges,
			hostlist_ptr unknown);

/* The nodes that ranges does not name, folded. xfree() the result. */
char *node_names_others(const node_info_msg_t *nodes, const char *ranges);

/* xfree() sorted. */
struct node_names node_names_index(const node_info_msg_t *nodes);

/* NULL if no node has that name. */
const node_info_t *node_names_lookup(const struct node_names *names,
				     const char *name);

/* Names of no known node are left out. xfree() the indexes. */
struct node_indexes node_names_find(const struct node_names *names,
				    const char *ranges);

#endif
