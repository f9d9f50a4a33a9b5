/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Promise 1: a job gets the memory that it asked for, even on whole nodes.
 *
 * cons_tres multiplies per-CPU or per-GPU memory by all that a whole node has.
 * So the plugin shows it a figure per node instead, lets it choose nodes, and
 * gives each of them exactly its share.
 */

#ifndef CONS_AVAIL_WHOLE_NODE_H
#define CONS_AVAIL_WHOLE_NODE_H

#include "slurm/job_test.h"

/*
 * Answer for a job whose rule is about CPUs or GPUs. After a refusal,
 * own_refusal tells whether it came from our sizing rather than from cons_tres.
 */
extern int whole_node_test(const job_test_t *test, bool *own_refusal);

#endif
