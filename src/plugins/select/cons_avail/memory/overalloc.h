/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Promise 2: a node never hands out more memory than it has. */

#ifndef CONS_AVAIL_OVERALLOC_H
#define CONS_AVAIL_OVERALLOC_H

#include "slurm/job_test.h"

/* The first node that lacks what the job's resources give it, or NULL. */
extern node_record_t *overalloc_find_node(const job_record_t *job);

/*
 * Drop the nodes that lack what cons_tres would have the job hold. It may
 * accept a job for such nodes, but never starts it there.
 */
extern void overalloc_drop_too_small(const job_test_t *test, bitstr_t *nodes);

#endif
