/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which whole nodes cons_tres takes from runs of consecutive ones. */

#ifndef CONSEC_NODES_H
#define CONSEC_NODES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A node that the job could have. */
struct consec_node {
	uint64_t weight;
	uint32_t index; /* in the node table */
	uint16_t cpus;
	bool chosen; /* out; false on entry */
};

struct consec_request {
	uint32_t min_nodes;
	uint32_t wanted_nodes; /* at least min_nodes */
	uint32_t cpus;
};

/*
 * A run is a stretch of nodes with consecutive indexes and one weight. Of the
 * lightest runs, take from the smallest that suffices, else all of the largest,
 * and repeat for what is still missing.
 *
 * nodes must be in order of index. Returns how many were chosen, or zero if the
 * demand cannot be met in full or there is no memory to work in.
 */
size_t consec_nodes_choose(struct consec_node *nodes, size_t count,
			   struct consec_request demand);

#endif
