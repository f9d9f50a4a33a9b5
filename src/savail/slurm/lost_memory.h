/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The memory that nodes have lost, as the plugin counts it. */

#ifndef SAVAIL_LOST_MEMORY_H
#define SAVAIL_LOST_MEMORY_H

#include "avail_sizing.h"
#include "slurm/cluster_state.h"

/* Whether the scheduler keeps jobs off lost memory. */
static inline bool lost_memory_counts(const struct cluster_state *cluster)
{
	return cluster->options.live_memory && !cluster->options.observe &&
	       (cluster->config->select_type_param & CR_MEMORY);
}

/* What the scheduler now takes off one of the cluster's nodes. */
uint64_t lost_memory_mb(const struct cluster_state *cluster,
			const node_info_t *node);

/* Make a job's share of the node no larger than what the loss leaves. */
void lost_memory_shrink(struct avail_share *share, const node_info_t *node,
			uint64_t lost_mb);

#endif
