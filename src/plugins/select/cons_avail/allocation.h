/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The nodes that cons_tres has chosen for a job, and the room on each. */

#ifndef CONS_AVAIL_ALLOCATION_H
#define CONS_AVAIL_ALLOCATION_H

#include "job_test.h"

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

/*
 * Read a successful answer. Memory that other jobs will still hold when the job
 * starts is taken off each share's room.
 */
extern allocation_t allocation_read(const job_test_t *test);

/* Put the sized shares into the job's resources, if the answer has any. */
extern void allocation_write(const allocation_t *allocation, job_record_t *job);

/* Of the sized shares that do not fit, the one with the least room, or NULL. */
extern const struct avail_share *
allocation_tightest(const allocation_t *allocation);

extern void allocation_free(allocation_t *allocation);

#endif
