/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What stands in the way of a request, for savail why and savail fit alike.
 * What only a queued job can have, such as a hold or a place in the queue, is
 * left to the caller.
 */

#ifndef SAVAIL_DIAGNOSIS_DIAGNOSIS_H
#define SAVAIL_DIAGNOSIS_DIAGNOSIS_H

#include "diagnosis/access.h"
#include "diagnosis/licenses.h"
#include "diagnosis/order.h"
#include "limits/limits.h"

struct diagnosis {
	enum cause cause; /* CAUSE_AVAILABLE if nothing stands in the way */
	bool never; /* waiting cannot help */
	char *reason; /* figures and advice; NULL with CAUSE_AVAILABLE */
	const struct limit *limit; /* the one at fault, or NULL */
	time_t victims_until; /* see victims_describe() */

	/* In the partition where the job is nearest to starting: */
	struct job_request request;
	struct partition_fit part_fit; /* with the nodes of its equals */
	struct limits limits;
	struct access access;
	struct license_shortage licenses;
	struct order order;
};

/*
 * requests has the job in each of its partitions, and count is not zero. Of
 * partitions that are as good, the preferred one wins; it may be NULL. Needs
 * preemption_load(). The result is left to the exit.
 */
struct diagnosis diagnose(const struct cluster_state *cluster,
			  const struct job_request *requests, size_t count,
			  const char *preferred);

#endif
