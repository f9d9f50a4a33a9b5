/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * libslurm's job and node records, in the terms of the sizing rules.
 * Slurm does not report --distribution, so the cluster's default is assumed.
 */

#ifndef SAVAIL_DEMAND_H
#define SAVAIL_DEMAND_H

#include "avail_sharing.h"
#include "avail_sizing.h"
#include "slurm/cluster_state.h"

/* What a job asks of one partition. */
struct demand {
	const job_info_t *job;
	const partition_info_t *partition;
	struct avail_request request;
	bool uncapped; /* cons_tres sizes it: see demand_under() */
	bool counts_memory; /* memory is consumable in the partition */
	bool whole_cores;
	uint32_t tasks; /* that need CPUs of their own */
	uint32_t min_nodes;
	uint32_t max_nodes;
	/* More than max_nodes if Slurm may have made that figure up. */
	uint32_t max_nodes_at_most;
};

/* The request as the user made it, whatever the plugin left in the record. */
struct demand demand_read(const struct survey *survey, const job_info_t *job,
			  const partition_info_t *partition);

/* Make a demand to size with, from what demand_read() returned. */
struct demand demand_under(const struct demand *demand, enum regime regime);

/* The node, empty and with all the CPUs that the job could use there. */
struct avail_share demand_share(const struct demand *demand,
				const node_info_t *node);

/* So many of a node's CPUs, less the threads that the job leaves unused. */
uint32_t demand_usable_cpus(const struct demand *demand,
			    const node_info_t *node, uint32_t cpus);

/* The CPUs that so many tasks and GPUs take on the node. */
uint64_t demand_cpus(const struct demand *demand, const node_info_t *node,
		     uint32_t tasks, uint64_t gpus);

/* The tasks that the share has the CPUs and GPUs for. */
uint32_t demand_seats(const struct demand *demand,
		      const struct avail_share *share);

/* Whether the job is running or suspended, and its allocation is known. */
bool demand_has_started(const job_info_t *job);

/* partition may be NULL for a job that has started. */
struct avail_tenant demand_tenant(const job_info_t *job,
				  const partition_info_t *partition);

/* Such as "1200 MB per CPU (the default)". xfree() the result. */
char *demand_describe(const struct demand *demand);

#endif
