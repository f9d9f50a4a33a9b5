/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The memory that nodes have lost, as the plugin counts it. */

#ifndef SAVAIL_LOST_MEMORY_H
#define SAVAIL_LOST_MEMORY_H

#include "slurm/cluster_state.h"

#define HEALTH_CHECK "savail-healthcheck"

/* Whether the scheduler keeps jobs off lost memory. */
static inline bool lost_memory_counts(const struct cluster_state *cluster)
{
	return (cluster->options.policy != AVAIL_POLICY_CONS_TRES) &&
	       (cluster->options.live_memory != AVAIL_LIVE_OFF) &&
	       !cluster->options.observe &&
	       (cluster->config->select_type_param & CR_MEMORY);
}

/* Whether the site has asked for it, by the option or by the health check. */
static inline bool lost_memory_is_wanted(const struct cluster_state *cluster)
{
	return (cluster->options.live_memory == AVAIL_LIVE_ON) ||
	       xstrstr(cluster->config->health_check_program, HEALTH_CHECK);
}

/* What the scheduler now takes off one of the cluster's nodes. */
uint64_t lost_memory_mb(const struct cluster_state *cluster,
			const node_info_t *node);

#endif
