/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which jobs are exclusive, and what becomes of an occupant in the way. */

#include "avail_sharing.h"
#include "unit.h"

static const struct {
	bool whole_node;
	uint32_t forced_shares;
	bool exclusive;
} jobs[] = {
	{ true, 0, true },
	/* FORCE:1 only makes way for preemption. FORCE:2 is the override. */
	{ true, 1, true },
	{ true, 2, false },
	{ true, UINT32_MAX, false },
	{ false, 0, false },
	{ false, 1, false },
	{ false, 2, false },
};

START_TEST(exclusive_jobs)
{
	ck_assert_int_eq(
		avail_is_exclusive(jobs[_i].whole_node, jobs[_i].forced_shares),
		jobs[_i].exclusive);
}
END_TEST

/* The fields of a job in the given PriorityTier. */
#define SHARED(n) .tier = (n)
#define EXCLUSIVE(n) .tier = (n), .exclusive = true
#define HET .heterogeneous = true

#define NONE AVAIL_CONFLICT_NONE
#define REMOVE AVAIL_CONFLICT_REMOVE
#define SUSPEND AVAIL_CONFLICT_SUSPEND
#define BLOCK AVAIL_CONFLICT_BLOCK

static const struct {
	struct avail_job_sharing newcomer, occupant;
	/* The action under each kind of preemption. */
	enum avail_conflict_action none, remove, suspend;
} pairs[] = {
	/* Jobs that share are left to cons_tres. */
	{ { SHARED(2) }, { SHARED(1) }, NONE, NONE, NONE },
	{ { SHARED(1) }, { SHARED(1) }, NONE, NONE, NONE },
	{ { SHARED(1) }, { SHARED(2) }, NONE, NONE, NONE },
	{ { SHARED(2), HET }, { SHARED(1), HET }, NONE, NONE, NONE },
	/* From a higher tier, whichever of the two is exclusive. */
	{ { EXCLUSIVE(2) }, { SHARED(1) }, BLOCK, REMOVE, SUSPEND },
	{ { SHARED(2) }, { EXCLUSIVE(1) }, BLOCK, REMOVE, SUSPEND },
	{ { EXCLUSIVE(2) }, { EXCLUSIVE(1) }, BLOCK, REMOVE, SUSPEND },
	{ { EXCLUSIVE(65533) }, { SHARED(0) }, BLOCK, REMOVE, SUSPEND },
	/* A QOS may preempt from any tier, but gang will not suspend for it. */
	{ { EXCLUSIVE(1) }, { SHARED(1) }, BLOCK, REMOVE, BLOCK },
	{ { SHARED(1) }, { EXCLUSIVE(1) }, BLOCK, REMOVE, BLOCK },
	{ { EXCLUSIVE(1) }, { EXCLUSIVE(1) }, BLOCK, REMOVE, BLOCK },
	{ { EXCLUSIVE(1) }, { SHARED(2) }, BLOCK, REMOVE, BLOCK },
	{ { SHARED(1) }, { EXCLUSIVE(2) }, BLOCK, REMOVE, BLOCK },
	/* Gang sees no heterogeneous job, on either side. */
	{ { EXCLUSIVE(2), HET }, { SHARED(1) }, BLOCK, REMOVE, BLOCK },
	{ { SHARED(2), HET }, { EXCLUSIVE(1) }, BLOCK, REMOVE, BLOCK },
	{ { EXCLUSIVE(2) }, { SHARED(1), HET }, BLOCK, REMOVE, BLOCK },
	{ { SHARED(2) }, { EXCLUSIVE(1), HET }, BLOCK, REMOVE, BLOCK },
	{ { EXCLUSIVE(2), HET }, { EXCLUSIVE(1), HET }, BLOCK, REMOVE, BLOCK },
};

static enum avail_conflict_action _action(int row,
					  enum avail_preemption preemption)
{
	return avail_conflict_action(&pairs[row].newcomer, &pairs[row].occupant,
				     preemption);
}

START_TEST(conflict_actions)
{
	ck_assert_int_eq(_action(_i, AVAIL_PREEMPT_NONE), pairs[_i].none);
	ck_assert_int_eq(_action(_i, AVAIL_PREEMPT_REMOVE), pairs[_i].remove);
	ck_assert_int_eq(_action(_i, AVAIL_PREEMPT_SUSPEND), pairs[_i].suspend);
}
END_TEST

void add_tests(TCase *tests)
{
	add_table(tests, exclusive_jobs, jobs);
	add_table(tests, conflict_actions, pairs);
}
