/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The memory that a job would hold under each policy, over all its nodes. */

#ifndef SAVAIL_HOLDINGS_H
#define SAVAIL_HOLDINGS_H

#include "model/job_request.h"

#define HOLDINGS_NO_FIT NO_VAL64

struct holdings {
	uint64_t now_mb; /* what it holds, or will as things are */
	uint64_t mb[AVAIL_POLICY_COUNT];
};

/*
 * A job that has started is sized on the nodes that it has. A pending one is
 * sized as placement_find() says. Any figure may be HOLDINGS_NO_FIT.
 */
struct holdings holdings_of_job(const struct cluster_state *cluster,
				const struct job_request *request);

#endif
