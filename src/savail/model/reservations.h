/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The reservations that keep a pending job off nodes. */

#ifndef SAVAIL_RESERVATIONS_H
#define SAVAIL_RESERVATIONS_H

#include "model/job_request.h"

struct reserved {
	bool closed;
	/* NULL if the node is outside the job's own, or that one is private. */
	const reserve_info_t *by;
	uint32_t cores; /* if only so many of the node's are reserved */
	uint32_t own_cores; /* if the job is confined to so many of them */
};

/* The job's own reservations. */
struct own_reservations {
	bool confined; /* to their nodes and cores */
	bool begun;
};

/* Makes one request, or dies. The reply is left to the exit. */
const reserve_info_msg_t *reservations_load(void);

struct own_reservations reservations_own(const reserve_info_msg_t *reservations,
					 const job_info_t *job);

/* The earliest that the job's time limit would be up, were it to start now. */
time_t reservations_job_end(const struct job_request *request);

/* Whether PrivateData may keep some of them from this user. */
bool reservations_may_be_hidden(const struct cluster_state *cluster);

/* One for each node index, were the job to start now. xfree() the result. */
struct reserved *reservations_by_node(const struct cluster_state *cluster,
				      const reserve_info_msg_t *reservations,
				      const struct job_request *request);

#endif
