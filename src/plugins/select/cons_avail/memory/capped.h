/* SPDX-License-Identifier: GPL-2.0-or-later */
/* cons_avail_memory=capped: no job holds less than under cons_tres. */

#ifndef CONS_AVAIL_CAPPED_H
#define CONS_AVAIL_CAPPED_H

#include "slurm/job_test.h"

/*
 * Whether the question is cons_tres's to answer. If so, it has been answered
 * and rc is set. If not, it is left as it was.
 */
extern bool capped_left_to_cons_tres(const job_test_t *test, int *rc);

/*
 * cons_tres may keep a whole-node job off nodes that lack DefMemPerGPU for all
 * their GPUs, though the job names its own memory. Whether to let it: with
 * --mem=0, the job would hold less there.
 */
extern bool capped_keeps_gpu_default(const job_test_t *test);

#endif
