/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whether a job could ever run, asked about a few of the nodes.
 *
 * Slurm asks this at each submission and after each failed start, and of the
 * answer it uses only the number of nodes, and the GRES of whole ones. Where
 * any node that cons_tres admits serves the job as well as another, a job that
 * fits on some of the nodes fits on the whole offer, and takes as many.
 */

#ifndef CONS_AVAIL_FEW_NODES_H
#define CONS_AVAIL_FEW_NODES_H

#include "slurm/job_test.h"

/* Whether only the number of nodes in the answer is of use. */
extern bool few_nodes_may_answer(const job_test_t *test);

/* Whether the job fits on a few. If not, the question stands as it was. */
extern bool few_nodes_fit(const job_test_t *test);

#endif
