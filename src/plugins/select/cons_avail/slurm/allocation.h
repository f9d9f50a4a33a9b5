/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The nodes that cons_tres has chosen for a job, and the room on each. */

#ifndef CONS_AVAIL_ALLOCATION_H
#define CONS_AVAIL_ALLOCATION_H

#include "slurm/job_test.h"

typedef struct {
	node_record_t *node;
	uint32_t position; /* in the arrays of the job's resources */
	uint32_t rank;
} allocated_node_t;

/* Both arrays are in the order in which tasks are dealt. */
typedef struct {
	uint32_t count;
	allocated_node_t *nodes;
	struct avail_share *shares;
} allocation_t;

/* Whether only some of the nodes have several threads to a core. */
extern bool allocation_mixes_threads(bitstr_t *nodes);

/*
 * With --threads-per-core=1 on whole nodes of which only some have threads,
 * cons_tres scales the CPU counts of the wrong ones. Count them again.
 */
extern void allocation_recount_cpus(job_record_t *job);

/*
 * Read a successful answer. Memory that other jobs will still hold when the job
 * starts is taken off each share's room.
 */
extern allocation_t allocation_read(const job_test_t *test);

/* Put the sized shares into the job's resources, if the answer has any. */
extern void allocation_write(const allocation_t *allocation,
			     const job_test_t *test);

/*
 * The share to blame if sizing failed: of those short of memory the one with
 * the least room, else the one with the fewest CPUs. NULL if there is none.
 */
extern const struct avail_share *
allocation_tightest(const allocation_t *allocation);

extern void allocation_free(allocation_t *allocation);

#endif
