/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which jobs may be on a node together, and what becomes of one in the way. */

#ifndef AVAIL_SHARING_H
#define AVAIL_SHARING_H

#include <stdbool.h>
#include <stdint.h>

struct avail_job_sharing {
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

enum avail_conflict_action {
	AVAIL_CONFLICT_NONE, /* not in the way */
	AVAIL_CONFLICT_REMOVE,
	AVAIL_CONFLICT_SUSPEND,
	AVAIL_CONFLICT_BLOCK /* the node is closed to the newcomer */
};

/*
 * Whether a job is promised to run alone. forced_shares is n for a partition
 * with OverSubscribe=FORCE:n, and otherwise zero.
 */
bool avail_is_exclusive(bool whole_node, uint32_t forced_shares);

/* What becomes of an occupant if the newcomer is given its node. */
enum avail_conflict_action
avail_conflict_action(const struct avail_job_sharing *newcomer,
		      const struct avail_job_sharing *occupant,
		      enum avail_preemption preemption);

#endif
