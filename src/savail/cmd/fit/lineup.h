/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The nodes that could join those of a --nodelist, the likeliest first. */

#ifndef SAVAIL_LINEUP_H
#define SAVAIL_LINEUP_H

#include "model/partition_fit.h"

enum lineup_order {
	LINEUP_FREE_FIRST,
	LINEUP_NEAR_FIRST /* in the topology */
};

struct lineup {
	const struct node_fit **nodes; /* the named ones come first */
	uint32_t named; /* zero if savail does not know each of the names */
	uint32_t count;
	bool has_blocks; /* the topology */
};

/* A job with a range of nodes takes even those that it has no task for. */
static inline uint32_t lineup_causes(const struct node_fit *fit)
{
	return fit->causes & ~CAUSE_BIT(CAUSE_EXCLUDED);
}

/* Goes by the --nodelist and --exclude of desc. xfree() the nodes. */
struct lineup lineup_make(const struct partition_fit *part_fit,
			  const job_desc_msg_t *desc, enum lineup_order order);

/* How many of the first have room for the job: now, or else when idle. */
uint32_t lineup_enough(const struct lineup *lineup,
		       const struct partition_fit *part_fit);

/* The first so many, as a host range. xfree() the result. */
char *lineup_hosts(const struct lineup *lineup, uint32_t count);

/* The same for all the partition's other nodes. */
char *lineup_others(const struct lineup *lineup,
		    const struct partition_fit *part_fit, uint32_t count);

#endif
