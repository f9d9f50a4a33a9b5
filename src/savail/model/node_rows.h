/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What each node has, hands out and has lost. Memory is in MB. */

#ifndef SAVAIL_NODE_ROWS_H
#define SAVAIL_NODE_ROWS_H

#include "slurm/node_jobs.h"

/* A figure that is not known is NO_VAL64. */
struct node_row {
	const node_info_t *node;
	char *state;
	bool reserved;
	const char *reservation; /* NULL if none, or hidden */
	uint64_t real_mb;
	uint64_t usable_mb;
	uint64_t allocated_mb;
	uint64_t lost_mb; /* by a reading that still counts */
	bool loss_counts; /* the scheduler takes it off */
	const char *extra_obstacle; /* why it cannot learn of a loss, or NULL */
	uint64_t schedulable_mb;
	uint64_t cpus;
	uint64_t idle_cpus;
	uint64_t gpus;
	uint64_t idle_gpus;
	const struct occupant *jobs; /* those that the user may see */
	uint64_t job_count;
	bool has_hidden_jobs;
	bool exclusive; /* a job has it alone */
	bool stranded; /* its idle CPUs and GPUs have no memory to go with */
	uint64_t free_mb;
	uint64_t available_mb;
	uint64_t age_seconds; /* of available_mb */
	bool reading_overdue;
	const char *finding; /* an id, or NULL */
};

/* A row for each node index; a hole's has no node. Kept until the exit. */
struct node_row *node_rows_read(const struct cluster_state *cluster);

#endif
