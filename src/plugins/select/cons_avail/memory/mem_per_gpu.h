/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Jobs that share their nodes and take memory by the GPU.
 *
 * cons_tres checks each type of GPU against a node's memory but not their sum,
 * and having chosen enough nodes it may pick too many GPUs on the first ones.
 */

#ifndef CONS_AVAIL_MEM_PER_GPU_H
#define CONS_AVAIL_MEM_PER_GPU_H

#include "slurm/job_test.h"

/* cons_tres's own answer, unless that would over-allocate a node. */
extern int mem_per_gpu_test(const job_test_t *test);

#endif
