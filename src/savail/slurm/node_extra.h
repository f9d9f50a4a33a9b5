/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A probe's reading, as published in the node's Extra beside what else is
 * there:
 *
 *   {"savail":{"version":1,"time":1798200000,"mem_available_mb":40000,
 *              "short":true,"lost_mb":20000},
 *    "savail_lost_mb":20000,"savail_usable_mb":40000}
 *
 * The last two are for jobs' --extra constraints, which see no nested key.
 */

#ifndef SAVAIL_NODE_EXTRA_H
#define SAVAIL_NODE_EXTRA_H

#include "util/compat.h"

/* With an older reading, the node's probe is taken for dead. */
#define NODE_EXTRA_OLD_SECONDS 86400

struct node_extra {
	uint64_t time; /* seconds since the epoch */
	uint64_t available_mb;
	bool is_short; /* memory was lost */
	bool has_loss; /* whether that was measured */
	uint64_t lost_mb; /* or 0 */
	uint64_t usable_mb; /* less the loss; only written */
};

/* Whether extra, which may be NULL, holds a reading in this format. */
bool node_extra_read(const char *extra, struct node_extra *reading);

/* Whether its Extra says all that matters of the reading, and will a while. */
bool node_extra_is_current(const node_info_t *node,
			   const struct node_extra *reading);

/*
 * Whether the node's reading is older than a day. If one is expected, so is the
 * lack of any on a node whose slurmd has run for that long.
 */
bool node_extra_is_overdue(const node_info_t *node, bool expected, time_t now);

/*
 * extra with the reading merged in; xfree() it. If that would lose something
 * of extra, return NULL and set *obstacle to what it is, as in "is not JSON".
 */
char *node_extra_merge(const char *extra, const struct node_extra *reading,
		       const char **obstacle);

/* Why extra has no reading and no probe can give it one, or NULL. */
const char *node_extra_obstacle(const char *extra);

#endif
