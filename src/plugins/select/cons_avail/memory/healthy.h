/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finding a healthy node for a job that takes whatever a node has.
 *
 * Such a job has --mem=0, or no figure and no default. It would fit on a node
 * that has lost nearly all its memory, and be killed there. So it waits for
 * nodes with no loss, if it may use enough of them. If not, it takes the free
 * nodes that have lost the least, and holds what they have left.
 */

#ifndef CONS_AVAIL_HEALTHY_H
#define CONS_AVAIL_HEALTHY_H

#include "slurm/job_test.h"

/*
 * The answer of ask(), on those of the offered nodes that the job should get.
 */
extern int healthy_test(const job_test_t *test, job_test_f ask, time_t now);

#endif
