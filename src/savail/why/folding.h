/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Printing nodes of which the same is to be said as one host range. */

#ifndef SAVAIL_FOLDING_H
#define SAVAIL_FOLDING_H

#include "slurm/node_jobs.h"

struct folding_row {
	const node_info_t *node;
	char *text;
};

/*
 * Print the first few distinct texts, each after its nodes, and xfree() all.
 * Unless node_jobs is NULL, end each line with the jobs on those nodes.
 */
void folding_print(const struct cluster_state *cluster,
		   struct folding_row *rows, uint32_t count,
		   const struct node_jobs *node_jobs);

#endif
