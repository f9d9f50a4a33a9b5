/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The jobs that cannot run on a node together with a given one. */

#ifndef CONS_AVAIL_OBSTACLES_H
#define CONS_AVAIL_OBSTACLES_H

#include "avail_sharing.h"
#include "slurm/compat.h"

typedef struct {
	job_record_t *job;
	job_record_t *leader; /* of its heterogeneous job, else itself */
	enum avail_fate fate; /* never AVAIL_FATE_SHARES */
	uint32_t rank; /* in the order in which Slurm prefers to preempt */
} obstacle_t;

/* In order of rank. */
typedef struct {
	obstacle_t *items;
	uint32_t count;
} obstacles_t;

/* Whether a pending or started job is promised to run alone. */
extern bool obstacles_is_exclusive(const job_record_t *job);

/* What becomes of the occupant if the job may preempt it in this way. */
extern enum avail_fate obstacles_fate(const job_record_t *job,
				      const job_record_t *occupant,
				      enum avail_preemption preemption);

/*
 * Whether obstacles_find() could find any job beyond those in leaving, which
 * may be NULL. It goes by the nodes' counters, and so walks no other job.
 */
extern bool obstacles_possible(job_record_t *job, bitstr_t *nodes,
			       list_t *leaving);

/*
 * Find the obstacles on any of the nodes, in one walk of the job list. A job
 * that only an administrator can resume is none: it has to ask before it does.
 * candidates are the jobs that this one may preempt, or NULL.
 */
extern obstacles_t obstacles_find(job_record_t *job, bitstr_t *nodes,
				  list_t *candidates);

/* The first with this fate on any of the nodes, or NULL. */
extern obstacle_t *obstacles_first(const obstacles_t *obstacles,
				   enum avail_fate fate, bitstr_t *nodes);

/* The first obstacle on a started job's nodes that blocks it, or NULL. */
typedef bool (*obstacle_test_t)(const job_record_t *job,
				const obstacle_t *obstacle);
extern job_record_t *obstacles_blocker(job_record_t *job,
				       obstacle_test_t blocks);

extern void obstacles_free(obstacles_t *obstacles);

#endif
