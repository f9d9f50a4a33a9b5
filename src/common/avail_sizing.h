/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job holds on each node. Memory is in MB throughout. */

#ifndef AVAIL_SIZING_H
#define AVAIL_SIZING_H

#include <stddef.h>

#include "avail_request.h"

/*
 * Slurm announces tasks by each node's CPUs and ignores its memory. Trimming
 * announces fewer CPUs on the nodes that lack the memory for them, so that the
 * announced tasks fit wherever the job would fit without --exclusive.
 */
enum avail_trim {
	AVAIL_NO_TRIM,
	AVAIL_MAY_TRIM
};

/*
 * Lay a job out over its nodes, and fill in the outputs of each share.
 * Returns whether the tasks have their CPUs and every hold_mb is within its
 * room_mb: false too if there are no nodes, or no memory to work in.
 * Under AVAIL_RULE_CONS_TRES, hold_mb is what cons_tres would give.
 */
bool avail_size(const struct avail_request *request, struct avail_share *shares,
		size_t count, enum avail_trim trim);

/* Lower a sized share, so that no more than most_mb of it is rounding. */
void avail_cut_rounding(struct avail_share *share, uint64_t most_mb);

/* What sized shares hold in all, with no more than so much rounding on each. */
uint64_t avail_total_mb(const struct avail_share *shares, size_t count,
			uint64_t most_rounding_mb);

/* Whether the job's limits let it hold so much on all its nodes together. */
typedef bool (*avail_allows_f)(uint64_t total_mb, const void *arg);

/* Cut the rounding of sized shares, evenly, until the limits allow the job. */
void avail_limit_rounding(struct avail_share *shares, size_t count,
			  avail_allows_f allows, const void *arg);

/*
 * If some node of a job that fits has no room for all of its rounding, the room
 * that would be enough on every node. Otherwise zero.
 */
uint64_t avail_room_wanted(const struct avail_share *shares, size_t count);

/*
 * The least that the job holds on a node, if it may use max_nodes of them.
 * This and the next two leave the rounding out.
 */
uint64_t avail_least_hold(const struct avail_request *request,
			  const struct avail_share *node, uint32_t max_nodes);

/*
 * The least room with which a node takes the job. It is what the job holds, but
 * plain cons_tres also wants room for a DefMemPerGPU that the job has replaced.
 */
uint64_t avail_least_room(const struct avail_request *request,
			  const struct avail_share *node, uint32_t max_nodes);

/*
 * The fewest nodes like the given one, from min_nodes to max_nodes, on which
 * the job fits, or zero if it does not. Unless most_mb is NULL, it is set to
 * the most that the job then holds on one of them.
 */
uint32_t avail_nodes_needed(const struct avail_request *request,
			    const struct avail_share *node, uint32_t min_nodes,
			    uint32_t max_nodes, enum avail_trim trim,
			    uint64_t *most_mb);

/*
 * Whether a step that inherits the job's per-CPU figure could ask this node
 * for more than hold_mb, with no option of its own to blame.
 */
bool avail_step_would_exceed(const struct avail_request *request,
			     const struct avail_share *share);

/*
 * Whether the step of an srun that made its own job should get what the job
 * holds, in place of the per-CPU figure. With that figure it could get too
 * little, as Slurm does not round such a step up to whole cores. From 25.05 it
 * could also be charged for all CPUs, which no select plugin can correct.
 */
bool avail_srun_needs_job_memory(const struct avail_request *request,
				 const struct avail_share *shares,
				 size_t count);

/*
 * The CPUs that cons_tres gives so many tasks on a node that they share, in
 * whole cores or sockets. share has all of the node's CPUs.
 */
uint64_t avail_cpus_if_shared(const struct avail_request *request,
			      const struct avail_share *share, uint64_t tasks);

#endif
