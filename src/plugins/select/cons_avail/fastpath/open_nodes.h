/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Which of the nodes on offer might take a job, as other jobs leave them.
 *
 * A node is closed if cons_tres would drop it before it looks at the topology:
 * for a lack of free memory, GPUs or cores, or for a job that shares with none.
 * Every doubt counts towards open.
 */

#ifndef CONS_AVAIL_OPEN_NODES_H
#define CONS_AVAIL_OPEN_NODES_H

#include "slurm/job_test.h"

typedef struct open_nodes open_nodes_t;

/* Judge test->nodes as they are now. The test must outlive the result. */
extern open_nodes_t *open_nodes_create(const job_test_t *test);
extern void open_nodes_destroy(open_nodes_t *open);

/* Judge again as if the job, and each of its components, had ended. */
extern void open_nodes_remove_job(open_nodes_t *open, job_record_t *job);

/*
 * See that one of these nodes stays on offer, even if it is closed. cons_tres
 * skips a job or a partition that has none, and then takes other steps.
 */
extern void open_nodes_keep_one(open_nodes_t *open, bitstr_t *nodes);

/* Whether it is likely that the job fits. No answer may rest on this. */
extern bool open_nodes_likely_enough(const open_nodes_t *open);

/* Whether more than half of the nodes would stay on offer. */
extern bool open_nodes_are_most(const open_nodes_t *open);

/* The nodes that were on offer at first. */
extern bitstr_t *open_nodes_offered(const open_nodes_t *open);

/* Ask on the open and kept nodes alone, or refuse if they are too few. */
extern int open_nodes_ask(const open_nodes_t *open, const job_test_t *test);

#endif
