/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which jobs may be on a node together, and what becomes of one in the way. */

#ifndef AVAIL_SHARING_H
#define AVAIL_SHARING_H

#include <stdbool.h>
#include <stdint.h>

struct avail_tenant {
	bool exclusive;
	bool heterogeneous;
	uint32_t tier; /* its partition's PriorityTier */
};

/* What Slurm lets one job do to another. */
enum avail_preemption {
	AVAIL_PREEMPT_NONE,
	AVAIL_PREEMPT_REMOVE, /* CANCEL or REQUEUE */
	AVAIL_PREEMPT_SUSPEND /* SUSPEND, with GANG on */
};

enum avail_fate {
	AVAIL_FATE_SHARES, /* not in the way */
	AVAIL_FATE_REMOVED,
	AVAIL_FATE_SUSPENDED,
	AVAIL_FATE_BLOCKS /* the node is closed to the newcomer */
};

/*
 * Whether a job is promised to run alone. forced_shares is n for a partition
 * with OverSubscribe=FORCE:n, and otherwise zero.
 */
bool avail_is_exclusive(bool whole_node, uint32_t forced_shares);

/* What becomes of an occupant if the newcomer is given its node. */
enum avail_fate avail_fate(const struct avail_tenant *newcomer,
			   const struct avail_tenant *occupant,
			   enum avail_preemption preemption);

#endif
