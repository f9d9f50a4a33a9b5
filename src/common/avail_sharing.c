/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which jobs may be on a node together, and what becomes of one in the way. */

#include "avail_sharing.h"

bool avail_is_exclusive(bool whole_node, uint32_t forced_shares)
{
	return whole_node && (forced_shares < 2);
}

/*
 * The gang scheduler keeps a job suspended only for one of a higher tier.
 * Within a partition the two would take turns, and across partitions of one
 * tier both would run. It does not see heterogeneous jobs at all.
 */
static bool _gang_suspends(const struct avail_job_sharing *newcomer,
			   const struct avail_job_sharing *occupant)
{
	return (newcomer->tier > occupant->tier) && !newcomer->heterogeneous &&
	       !occupant->heterogeneous;
}

enum avail_conflict_action
avail_conflict_action(const struct avail_job_sharing *newcomer,
		      const struct avail_job_sharing *occupant,
		      enum avail_preemption preemption)
{
	if (!newcomer->exclusive && !occupant->exclusive)
		return AVAIL_CONFLICT_NONE;
	if (preemption == AVAIL_PREEMPT_REMOVE)
		return AVAIL_CONFLICT_REMOVE;
	if ((preemption == AVAIL_PREEMPT_SUSPEND) &&
	    _gang_suspends(newcomer, occupant))
		return AVAIL_CONFLICT_SUSPEND;
	return AVAIL_CONFLICT_BLOCK;
}
