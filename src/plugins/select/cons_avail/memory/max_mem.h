/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Taking over Slurm's check of MaxMemPerNode for jobs on whole nodes.
 *
 * Slurm makes that check before it asks any select plugin, with the partition's
 * max_cpu_cnt. We keep that field at zero, so that the job reaches us, and the
 * rule in avail_max_mem.h then bounds each of its shares.
 */

#ifndef CONS_AVAIL_MAX_MEM_H
#define CONS_AVAIL_MAX_MEM_H

#include "slurm/job_test.h"

/* After any change to the configuration or to a partition. */
extern void max_mem_reconfigure(void);

/* Whether Slurm's own check would have stopped the job in its partition. */
extern bool max_mem_binds(const job_test_t *test);

/* After a refusal: keep Slurm from holding a job that the limit stops. */
extern void max_mem_keep_queued(const job_test_t *test);

extern void max_mem_forget(void);

#endif
