/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Jobs that ask for all of a node's memory: --mem=0. */

#ifndef CONS_AVAIL_MEM_ZERO_H
#define CONS_AVAIL_MEM_ZERO_H

#include "slurm/job_test.h"

/*
 * cons_tres's answer, limited by MaxMemPerNode and MaxMemPerCPU, and on smaller
 * nodes if its own choice would break a limit of the job's QOS or association.
 */
extern int mem_zero_test(const job_test_t *test);

#endif
