/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * cons_avail_live_memory: a node is smaller by the memory that it has lost.
 *
 * For the length of one question the loss is added to the node's MemSpecLimit,
 * where cons_tres and all of our rules find it. It cannot go into cons_tres's
 * usage table: that would bar --mem=0, and leave caps at the full size.
 */

#ifndef CONS_AVAIL_LOST_H
#define CONS_AVAIL_LOST_H

#include "slurm/job_test.h"

/* The answer of ask(), on nodes of the size that the question calls for. */
extern int lost_test(const job_test_t *test, job_test_f ask);

/* Make these nodes smaller, until lost_restore(). Needs the node write lock. */
extern void lost_shrink(bitstr_t *nodes);
extern void lost_restore(void);

/* What is now taken off the node. */
extern uint64_t lost_taken_mb(const node_record_t *node);

/* Put these around a question of our own on whether a job could ever run. */
extern void lost_suspend(void);
extern void lost_resume(void);

#endif
