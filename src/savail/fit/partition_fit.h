/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A pending job set against all the nodes of a partition. */

#ifndef SAVAIL_ASSESSMENT_H
#define SAVAIL_ASSESSMENT_H

#include "fit/constraint.h"
#include "fit/node_fit.h"

struct assessment {
	struct trial trial;
	struct constraint constraint;
	struct booking booking;
	struct verdict *verdicts; /* in node order */
	uint32_t count;
	/* What has to change for enough nodes to have room, or AVAILABLE. */
	enum cause cause;
};

/* demand is from demand_read(). xfree() the verdicts. */
struct assessment assessment_make(const struct survey *survey,
				  const struct occupancy *occupancy,
				  const reserve_info_msg_t *reservations,
				  const struct demand *demand);

/* Why the partition will not run the job, or WAIT_NO_REASON. */
uint32_t assessment_bar(const struct survey *survey,
			const struct demand *demand);

#endif
