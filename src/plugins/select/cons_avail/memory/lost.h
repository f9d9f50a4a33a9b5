/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeping jobs off the memory that a node has lost.
 *
 * A job with a figure, its own or a default, holds that figure whatever is
 * lost: it goes to another node, or waits. healthy.h is about the other jobs.
 */

#ifndef CONS_AVAIL_LOST_H
#define CONS_AVAIL_LOST_H

#include "slurm/job_test.h"

/* The answer of ask(), on nodes of the size that the question calls for. */
extern int lost_test(const job_test_t *test, job_test_f ask);

#endif
