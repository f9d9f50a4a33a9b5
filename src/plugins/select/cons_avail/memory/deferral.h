/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Floor 2: a job holds no less than under cons_tres, on the nodes that
 * cons_tres would give it.
 *
 * "-N1 --exclusive --mem-per-cpu=300" needs 1200 MB of a node with 4 CPUs. The
 * plugin could start it on such a node of 400 MB, but it would be killed there.
 * So wherever cons_tres could ever start the job, cons_tres answers, and the
 * job may wait. Only a job that cons_tres never starts is held to a node's
 * memory.
 */

#ifndef CONS_AVAIL_DEFERRAL_H
#define CONS_AVAIL_DEFERRAL_H

#include "slurm/job_test.h"

/*
 * Whether the question is cons_tres's to answer. If so, it has been answered
 * and rc is set. If not, the nodes on offer are those left to our sizing.
 */
extern bool deferral_answers(const job_test_t *test, int *rc);

#endif
