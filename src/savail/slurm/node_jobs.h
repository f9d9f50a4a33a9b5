/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The running and suspended jobs on each node. */

#ifndef SAVAIL_NODE_JOBS_H
#define SAVAIL_NODE_JOBS_H

#include "slurm/cluster_state.h"

struct occupant {
	const job_info_t *job;
	const partition_info_t *partition; /* NULL if hidden */
	uint32_t position; /* of the node among the job's */
};

struct node_jobs {
	struct occupant *occupants;
	struct occupant **first; /* by node index, with one more for the end */
};

#define for_each_occupant(occupant, node_jobs, index)                       \
	for (const struct occupant *(occupant) = (node_jobs)->first[index]; \
	     (occupant) < (node_jobs)->first[(index) + 1]; (occupant)++)

/* Takes time in proportion to the allocations. xfree() both arrays. */
struct node_jobs node_jobs_index(const struct cluster_state *cluster);

uint64_t occupant_mb(const struct occupant *occupant);

/* None for a suspended job. */
uint32_t occupant_cpus(const struct occupant *occupant);

/* In the form of a node's GresUsed, or NULL. */
const char *occupant_gres(const struct occupant *occupant);

#endif
