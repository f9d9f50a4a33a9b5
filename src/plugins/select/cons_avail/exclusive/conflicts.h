/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The jobs that cannot run on a node together with a given one. */

#ifndef CONS_AVAIL_CONFLICTS_H
#define CONS_AVAIL_CONFLICTS_H

#include "avail_sharing.h"
#include "slurm/compat.h"

typedef struct {
	job_record_t *job;
	job_record_t *leader; /* of its heterogeneous job, else itself */
	enum avail_conflict_action action; /* never AVAIL_CONFLICT_NONE */
	uint32_t rank; /* in the order in which Slurm prefers to preempt */
} conflict_t;

/* In order of rank. */
typedef struct {
	conflict_t *items;
	uint32_t count;
} conflicts_t;

/* Whether a pending or started job is promised to run alone. */
extern bool conflicts_is_exclusive(const job_record_t *job);

/* What becomes of the occupant if the job may preempt it in this way. */
extern enum avail_conflict_action
conflicts_action(const job_record_t *job, const job_record_t *occupant,
		 enum avail_preemption preemption);

/*
 * Whether conflicts_find() could find any job beyond those in leaving, which
 * may be NULL. It goes by the nodes' counters, and so walks no other job.
 */
extern bool conflicts_possible(job_record_t *job, bitstr_t *nodes,
			       list_t *leaving);

/*
 * Find the conflicts on any of the nodes, in one walk of the job list. A job
 * that only an administrator can resume is none: it has to ask before it does.
 * candidates are the jobs that this one may preempt, or NULL.
 */
extern conflicts_t conflicts_find(job_record_t *job, bitstr_t *nodes,
				  list_t *candidates);

/* The first with this action on any of the nodes, or NULL. */
extern conflict_t *conflicts_first(const conflicts_t *conflicts,
				   enum avail_conflict_action action,
				   bitstr_t *nodes);

/* The first conflict on a started job's nodes that blocks it, or NULL. */
typedef bool (*conflict_test_t)(const job_record_t *job,
				const conflict_t *conflict);
extern job_record_t *conflicts_blocker(job_record_t *job,
				       conflict_test_t blocks);

extern void conflicts_free(conflicts_t *conflicts);

#endif
