/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Walking sets of nodes, and what cons_tres keeps about each. */

#ifndef CONS_AVAIL_NODES_H
#define CONS_AVAIL_NODES_H

#include "avail_math.h"
#include "slurm/cons_tres.h"

/* The body may remove the current node from the set. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define for_each_node(index, set)                             \
	for (int index = compat_next_bit(set, 0); index >= 0; \
	     index = compat_next_bit(set, index + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

static inline uint64_t node_usable_mb(const node_record_t *node)
{
	return avail_sub(node->real_memory, node->mem_spec_limit);
}

/* Whether two nodes are alike in CPUs and memory. Either may be NULL. */
static inline bool nodes_alike(const node_record_t *a, const node_record_t *b)
{
	return a && b && (a->cpus == b->cpus) &&
	       (a->cpus_efctv == b->cpus_efctv) &&
	       (a->tot_cores == b->tot_cores) && (a->tpc == b->tpc) &&
	       (a->tot_sockets == b->tot_sockets) &&
	       (a->real_memory == b->real_memory) &&
	       (a->mem_spec_limit == b->mem_spec_limit);
}

/* What running and suspended jobs hold, by cons_tres's usage table. */
static inline uint64_t node_allocated_mb(const node_record_t *node)
{
	return (*cons_tres.node_usage)[node->index].alloc_memory;
}

/* The sum of its jobs' NODE_CR_* values. */
static inline uint16_t node_sharing_state(const node_record_t *node)
{
	return (*cons_tres.node_usage)[node->index].node_state;
}

static inline uint64_t node_free_mb(const node_record_t *node)
{
	return avail_sub(node_usable_mb(node), node_allocated_mb(node));
}

/*
 * A job that is requeued while suspended stays in cons_tres's lists of each
 * node's jobs, and slurmctld crashes once its record is freed. This is the only
 * write to cons_tres's tables that lasts.
 */
extern void nodes_unlist_job(job_record_t *job);

#endif
