/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The least that cons_tres wants to be free on any node of a job. */

#ifndef CONS_AVAIL_NODE_NEED_H
#define CONS_AVAIL_NODE_NEED_H

#include "slurm/job_test.h"

/* A zero stands where nothing is certain. */
typedef struct {
	uint64_t mb;
	uint64_t gpus;
	uint32_t cpus;
	bool all_memory;
	bool all_cores;
	uint16_t node_state; /* the least NODE_CR_* that closes a node */
} node_need_t;

extern node_need_t node_need_read(const job_test_t *test);

/* Whether cons_tres may try the job in each row, and not only on free cores. */
extern bool node_need_goes_by_rows(const job_record_t *job);

#endif
