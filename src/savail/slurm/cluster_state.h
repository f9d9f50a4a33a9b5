/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cluster at one moment, and the rules that size its jobs' memory. */

#ifndef SAVAIL_CLUSTER_STATE_H
#define SAVAIL_CLUSTER_STATE_H

#include "avail_options.h"
#include "slurm/job_id.h"
#include "util/compat.h"

struct cluster_state {
	slurm_conf_t *config;
	partition_info_msg_t *partitions;
	node_info_msg_t *nodes;
	job_info_msg_t *jobs;
	assoc_mgr_info_msg_t *accounting; /* NULL until preemption_load() */
	struct avail_options options; /* see cluster_policy() */
};

/* Visit the nodes in one of Slurm's lists of index ranges, or in NULL. */
#define for_each_index(index, ranges)                                      \
	for (const int32_t *_range = (ranges); _range && (_range[0] >= 0); \
	     _range += 2)                                                  \
		for (uint32_t index = _range[0];                           \
		     (index) <= (uint32_t) _range[1]; (index)++)

/* Whether the job is running or suspended, and its allocation is known. */
static inline bool job_has_started(const job_info_t *job)
{
	const job_resources_t *resources = job->job_resrcs;

	return (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) && resources &&
	       resources->cpus && resources->memory_allocated;
}

/* Makes four requests, or dies. The replies are left to the exit. */
struct cluster_state cluster_load(void);

/* The same, but the other jobs are left out unless this one waits for them. */
struct cluster_state cluster_load_for(const struct job_id *id);

/* NULL for a hole, and for a node that is hidden or newer than the reply. */
const node_info_t *cluster_node(const struct cluster_state *cluster,
				uint32_t index);

/* Slurm may hide FUTURE nodes, and CLOUD nodes that are powered down. */
uint32_t cluster_hidden_nodes(const struct cluster_state *cluster,
			      const partition_info_t *partition);

/* What Slurm's checks take --mem=0 for: the first node's usable memory. */
uint64_t cluster_first_node_mb(const struct cluster_state *cluster,
			       const partition_info_t *partition);

/*
 * The next known partition in a comma-separated list, or NULL at its end.
 * Moves *names past it.
 */
const partition_info_t *
cluster_next_partition(const struct cluster_state *cluster, const char **names);

/* The policy in force in a partition, or by default if that is NULL. */
enum avail_policy cluster_policy(const struct cluster_state *cluster,
				 const partition_info_t *partition);

/*
 * What is in force in a partition, or in all if that is NULL, as slurm.conf
 * says it. xfree() the result.
 */
char *cluster_describe_rules(const struct cluster_state *cluster,
			     const partition_info_t *partition);

/* By the controller's clock, which may be a second old, or else by ours. */
static inline time_t cluster_now(const struct cluster_state *cluster)
{
	return MAX(cluster->nodes->last_update, time(NULL));
}

/* Whether jobs there go to the least loaded nodes. */
static inline bool cluster_is_lln(const struct cluster_state *cluster,
				  const partition_info_t *partition)
{
	return (partition->flags & PART_FLAG_LLN) ||
	       (cluster->config->select_type_param & CR_LLN);
}

#endif
