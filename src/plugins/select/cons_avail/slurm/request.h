/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's job and node records, in the terms of the sizing rules. */

#ifndef CONS_AVAIL_REQUEST_H
#define CONS_AVAIL_REQUEST_H

#include "avail_sizing.h"
#include "slurm/compat.h"

/* The value, or zero for any of Slurm's three ways of saying "not given". */
static inline uint32_t request_given(uint16_t value)
{
	return ((value == NO_VAL16) || (value == INFINITE16)) ? 0 : value;
}

/* Whether memory is consumable in the job's partition. */
extern bool request_counts_memory(const job_record_t *job);

/* Whether the job is, or would be, given whole nodes. */
extern bool request_whole_node(const job_record_t *job);

/* Whether the job names a node for each task: --distribution=arbitrary. */
extern bool request_lists_tasks(const job_record_t *job);

extern struct avail_request request_read(job_record_t *job);

/* A node as the job would have it if it were whole and empty. */
extern struct avail_share request_read_node(job_record_t *job,
					    node_record_t *node);

#endif
