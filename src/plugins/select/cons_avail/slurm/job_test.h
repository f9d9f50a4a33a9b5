/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One question to the select plugin: where can this job run? */

#ifndef CONS_AVAIL_JOB_TEST_H
#define CONS_AVAIL_JOB_TEST_H

#include "avail_sizing.h"
#include "slurm/compat.h"

/*
 * The arguments of select_p_job_test(). The answer is left where the pointers
 * lead, so a copy with other counts asks a variant of the same question.
 */
typedef struct {
	job_record_t *job;
	bitstr_t *nodes; /* in: those on offer; out: those chosen */
	uint32_t min_nodes;
	uint32_t max_nodes;
	uint32_t req_nodes;
	uint16_t mode; /* SELECT_MODE_* */
	list_t *candidates; /* jobs that it may preempt, or NULL */
	list_t **victims; /* out: those that it must; may be NULL */
	job_test_tail_t tail;
	const struct avail_request *request;
} job_test_t;

/* A way to answer the question. */
typedef int (*job_test_f)(const job_test_t *test);

/* Put the question to cons_tres as it stands. */
extern int job_test_forward(const job_test_t *test);

/* Drop the last answer, and offer these nodes. */
extern void job_test_reset(const job_test_t *test, bitstr_t *nodes);

/* Drop the last answer, and offer nothing. Returns SLURM_ERROR. */
extern int job_test_refuse(const job_test_t *test);

/* Whether the answer is about the nodes as they are, not a later day's. */
extern bool job_test_starts_now(const job_test_t *test);

/*
 * The nodes that meet the job's partition, reservation and constraints, in
 * whatever state they are. Free with FREE_NULL_BITMAP().
 */
extern bitstr_t *job_test_eligible_nodes(const job_test_t *test);

/*
 * Drop the nodes on which a reservation would stop the job from starting now.
 */
extern void job_test_drop_reserved(const job_test_t *test, bitstr_t *nodes);

/* The answer of ask(), if the job may neither preempt nor wait. */
extern int job_test_now_only(const job_test_t *test, job_test_f ask);

/*
 * A probe: whether ask() could ever place the job on these nodes. If so, they
 * are narrowed to its choice. The job's record is left as it was, but for the
 * resources of the last answer, which are dropped.
 */
extern bool job_test_probe(const job_test_t *test, bitstr_t *nodes,
			   job_test_f ask);

#endif
