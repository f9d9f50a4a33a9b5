/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What an ended job would have held under each policy, on the nodes it had.
 *
 * Accounting has neither --exclusive nor a task count, so the request is
 * inferred. A reading counts only if some policy gives what the job held.
 */

#ifndef SAVAIL_PAST_JOB_H
#define SAVAIL_PAST_JOB_H

#include "model/holdings.h"

struct past_job {
	struct holdings holdings;
	/* The most on one node, where the policy's total differs. */
	uint64_t node_mb[AVAIL_POLICY_COUNT];
	bool whole_node;
	bool whole_node_inferred; /* from its CPUs alone */
	bool tasks_assumed; /* its script may or may not have had a count */
};

/* False if the job's nodes are gone, or nothing explains what it held. */
bool past_job_size(const struct cluster_state *cluster,
		   const partition_info_t *partition,
		   const slurmdb_job_rec_t *record, struct past_job *job);

#endif
