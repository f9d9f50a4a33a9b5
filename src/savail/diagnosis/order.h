/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What keeps a job from nodes that have room: their grouping, or the queue. */

#ifndef SAVAIL_ORDER_H
#define SAVAIL_ORDER_H

#include "model/grouping.h"

/* Why one job goes before another, in the order that Slurm asks. */
enum precedence {
	PRECEDENCE_NONE,
	PRECEDENCE_PREEMPTS, /* by its QOS */
	PRECEDENCE_RESERVATION,
	PRECEDENCE_TIER,
	PRECEDENCE_PRIORITY,
	PRECEDENCE_AGE
};

struct order {
	struct grouping grouping;
	bool other_topology; /* of a kind that grouping does not weigh */
	bool backfills; /* whether the cluster has backfill at all */

	const job_info_t *ahead; /* a pending job that goes first, or NULL */
	enum precedence precedence;
	/*
	 * Backfill keeps ahead's sched_nodes from its start_time, and the job
	 * needs them. If not, ahead only stops the main scheduler.
	 */
	bool planned;
	uint32_t minutes; /* if planned, the longest limit to start now, or 0 */
};

/*
 * Empty unless the cause is CAUSE_AVAILABLE or CAUSE_PREEMPTION. Needs all the
 * jobs, and may ask the controller for the topology.
 */
struct order order_find(const struct partition_fit *part_fit);

/* What the nodes that are out of service do to the job's grouping. */
enum outage {
	OUTAGE_NO_MATTER,
	OUTAGE_MAY_SPLIT, /* in a topology that grouping does not weigh */
	OUTAGE_SPLITS /* its nodes go together only with them */
};

/* May ask the controller for the topology. */
enum outage order_outage(const struct partition_fit *part_fit);

/*
 * Whether another job that waits for nodes may go before this one: one is seen,
 * or PrivateData hides other users' jobs. If not, the queue is not to blame.
 */
bool order_may_have_rival(const struct partition_fit *part_fit);

/* Whether PrivateData may hide other users' jobs. */
bool order_is_hidden(const slurm_conf_t *config);

#endif
