/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What an ended job would have held under each policy, on the nodes it had.
 *
 * A reading of its request counts only if some policy gives what the job held.
 * Where its options are not all known, the reading that holds the least counts:
 * that the job named its own memory and its tasks.
 */

#ifndef SAVAIL_PREVIEW_PAST_JOB_H
#define SAVAIL_PREVIEW_PAST_JOB_H

#include "cmd/preview/past_options.h"
#include "model/holdings.h"

struct past_job {
	struct holdings holdings;
	/* On one node, where the policy's total differs. */
	uint64_t most_node_mb[AVAIL_POLICY_COUNT];
	uint64_t least_node_mb[AVAIL_POLICY_COUNT];
	uint64_t step_mb; /* Slurm refuses one of its steps if it holds less */
	uint64_t steps_at_once_mb; /* with less, they run one after the other */
	bool whole_node;
	bool whole_node_inferred; /* from its CPUs alone */
	bool tasks_assumed; /* it may or may not have given a count */
	bool uncertain; /* by another reading it holds more */
};

/* False if nothing explains what it held, and no policy can give it less. */
bool past_job_size(const struct cluster_state *cluster,
		   const partition_info_t *partition,
		   const slurmdb_job_rec_t *record,
		   const struct past_options *options, struct past_job *job);

#endif
