/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A pending job set against all the nodes of a partition. */

#ifndef SAVAIL_PARTITION_FIT_H
#define SAVAIL_PARTITION_FIT_H

#include "fit/constraint.h"
#include "fit/node_fit.h"

struct partition_fit {
	struct fit_test test;
	struct constraint constraint;
	struct own_reservations own;
	struct node_fit *nodes; /* in node order */
	uint32_t count;
	/* What has to change for enough nodes to have room, or AVAILABLE. */
	enum cause cause;
};

/* request is from job_request_read(). xfree() the nodes. */
struct partition_fit partition_fit_make(const struct cluster_state *cluster,
					const struct node_jobs *node_jobs,
					const reserve_info_msg_t *reservations,
					const struct job_request *request);

#endif
