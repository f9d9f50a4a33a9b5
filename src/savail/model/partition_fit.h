/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A pending job set against all the nodes of a partition. */

#ifndef SAVAIL_PARTITION_FIT_H
#define SAVAIL_PARTITION_FIT_H

#include "constraint.h"
#include "model/node_fit.h"

struct partition_fit {
	struct fit_test test;
	struct constraint constraint;
	struct own_reservations own;
	struct node_fit *nodes; /* in node order */
	uint32_t count;
	uint32_t required; /* how many of them the job must have */
	/* What has to change for enough nodes to have room, or AVAILABLE. */
	enum cause cause;
};

/* What the nodes with room can take, as far as the job may use so many. */
struct partition_room {
	uint32_t nodes; /* all of those with room */
	uint64_t tasks, gpus;
};

/* Were the causes in gone removed. */
struct partition_room partition_fit_room(const struct partition_fit *part_fit,
					 uint32_t gone);

/* request is from job_request_read(). xfree() the nodes. */
struct partition_fit partition_fit_make(const struct cluster_state *cluster,
					const struct node_jobs *node_jobs,
					const reserve_info_msg_t *reservations,
					const struct job_request *request);

/*
 * Whether the job would have its nodes among these, were the causes in gone
 * removed. NULL stands for the first count of the partition's.
 */
bool partition_fit_among(const struct partition_fit *part_fit, uint32_t gone,
			 const struct node_fit *const *nodes, uint32_t count);

#endif
