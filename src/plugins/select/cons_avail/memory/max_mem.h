/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Taking over Slurm's check of MaxMemPerNode for jobs on whole nodes.
 *
 * Slurm makes that check before it asks any select plugin, with the partition's
 * max_cpu_cnt. We keep that field at zero, so that the job reaches us, and the
 * rule in avail_max_mem.h then bounds each of its shares. Slurm recounts the
 * field after some updates that it tells no plugin of, such as a refused one.
 * The upkeep thread then zeroes it again within a second.
 *
 * A queued job can be over the limit, as when the limit is lowered. It should
 * wait with the reason MaxMemPerLimit, but the main scheduler holds a job that
 * we refuse, unless it has a list of partitions. So:
 *
 * 1. The job is lent a list of its one partition.
 * 2. As soon as Slurm drops its locks, the upkeep takes the list back, and sets
 *    the reason. It also sets share_res to "not given". Slurm's own check then
 *    counts the job's tasks, and stops most such jobs before they reach us.
 * 3. After a change to any partition, the upkeep sets share_res back.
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

/* After a refusal by ask(): step 1, if the job fits on none of its nodes. */
extern void max_mem_keep_queued(const job_test_t *test, job_test_f ask);

/*
 * Call this before a question. If an array task started with the lent list, the
 * rest of its array would inherit it.
 */
extern void max_mem_take_list_back(const job_test_t *test);

extern void max_mem_forget(void);

#endif
