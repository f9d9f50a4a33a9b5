/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Preempting few jobs. Where cons_tres would simply overlay other jobs, it does
 * not weigh them, so it is offered only the nodes of those that have to go.
 */

#ifndef CONS_AVAIL_SPARING_H
#define CONS_AVAIL_SPARING_H

#include "exclusive/conflicts.h"
#include "slurm/job_test.h"

/* Drops the last answer, and asks about these nodes. */
typedef int (*sparing_ask_t)(const job_test_t *test, bitstr_t *nodes);

/*
 * The test holds an answer within the open nodes. Replace it, unless none can
 * spare more of the conflicts. Returns the result of the answer that it leaves.
 */
extern int sparing_improve(const job_test_t *test, bitstr_t *open,
			   const conflicts_t *conflicts, sparing_ask_t ask);

#endif
