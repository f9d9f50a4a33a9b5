/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Hands the fields of Slurm's job and node records to job_spec. */

#ifndef CONS_AVAIL_REQUEST_H
#define CONS_AVAIL_REQUEST_H

#include "job_spec.h"
#include "slurm/compat.h"

extern struct avail_job_sharing request_read_sharing(const job_record_t *job);

/* Whether the job names a node for each task: --distribution=arbitrary. */
extern bool request_lists_tasks(const job_record_t *job);

extern struct avail_request request_read(job_record_t *job);

/*
 * Put the job in another of its partitions, with that partition's default.
 * Borrow JOB_FIELDS_PLACE and JOB_FIELDS_MEMORY first.
 */
extern void request_move(job_record_t *job, part_record_t *part);

/* A node as the job would have it if it were whole and empty. */
extern struct avail_share request_read_node(job_record_t *job,
					    const struct avail_request *request,
					    node_record_t *node);

#endif
