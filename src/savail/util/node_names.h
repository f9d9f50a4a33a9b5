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

/* xfree() sorted. */
struct node_names node_names_index(const node_info_msg_t *nodes);

/* Names of no known node are left out. xfree() the indexes. */
struct node_indexes node_names_find(const struct node_names *names,
				    const char *ranges);

#endif
