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

/* Memory by the GPU can exceed the limit on a node of few CPUs too. */
extern void max_mem_bind_every_node(const job_test_t *test,
				    struct avail_request *request);

/*
 * Whether the answer exceeds the limit for a job that shares its nodes, but was
 * updated to OverSubscribe=NO. Slurm checks that one by max_cpu_cnt as well.
 */
extern bool max_mem_escaped(const job_test_t *test);

/*
 * After the refusal rc: keep Slurm from holding a job that the limit stops.
 * Returns the answer to give.
 */
extern int max_mem_keep_queued(const job_test_t *test, int rc);

extern void max_mem_forget(void);

#endif
