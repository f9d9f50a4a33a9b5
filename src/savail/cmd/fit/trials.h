/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts forms of one request to Slurm's test, and keeps the best answer. */

#ifndef SAVAIL_TRIALS_H
#define SAVAIL_TRIALS_H

#include "diagnosis/diagnosis.h"
#include "slurm/will_run.h"

struct outcome {
	int error;
	will_run_response_msg_t *plan; /* NULL on an error; left to the exit */
	bool chose_nodes; /* savail chose them or their count, and not Slurm */
	bool cannot_deal_tasks; /* sbatch queues the job, but it never starts */
};

#define OUTCOME_NO_NODES \
	((struct outcome){ .error = ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE })

struct trials {
	const struct diagnosis *found;
	struct outcome best; /* begin with OUTCOME_NO_NODES */
};

/* Whether a field of job_desc_msg_t has a count in it. */
static inline bool trials_has(uint32_t field)
{
	return field && (field != NO_VAL);
}

/* Whether Slurm finds no nodes for the job at all. */
bool outcome_lacks_nodes(struct outcome outcome);

/* Whether the best answer is a start now, which no other could better. */
bool trials_are_over(const struct trials *trials);

void trials_consider(struct trials *trials, struct outcome outcome);

/* Ask about desc, unless the trials are over. */
void trials_add(struct trials *trials, job_desc_msg_t desc, bool chose_nodes);

/* The request keeps its CPUs. */
void trials_leave_out_tasks(job_desc_msg_t *desc);

#endif
