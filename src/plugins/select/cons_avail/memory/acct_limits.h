/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Judging a job against its QOS and association by what it will hold. */

#ifndef CONS_AVAIL_ACCT_LIMITS_H
#define CONS_AVAIL_ACCT_LIMITS_H

#include "slurm/allocation.h"

extern bool acct_limits_enforced(const job_record_t *job);

/*
 * Whether the answer is over a limit that as many nodes with less memory would
 * meet. If so, mb is set to the most that each of them may hold.
 */
extern bool acct_limits_want_smaller(const job_test_t *test, uint64_t *mb);

/* Lower the rounding of a sized allocation until the limits allow the job. */
extern void acct_limits_cut_rounding(const job_test_t *test,
				     allocation_t *allocation);

/* Whether cons_tres's own job_resrcs are over a limit that ours would meet. */
extern bool acct_limits_stop_only_cons_tres(const job_test_t *test);

/*
 * An answer that starts nothing has no job_resrcs, so Slurm guesses the job's
 * memory: the per-CPU figure times total_cpus, else pn_min_memory or the
 * partition's first node times the node count. Where the guess would get
 * another result than the truth, change what it is made from. Slurm works
 * both fields out anew before it starts a job.
 *
 * A stand-in job_resrcs would be saved with the pending job, and would fail it
 * at the next restart if one of its nodes had been changed or removed.
 */
extern void acct_limits_correct_guess(const job_test_t *test);

#endif
