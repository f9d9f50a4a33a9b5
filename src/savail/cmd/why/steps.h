/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What savail why says of a job's steps. xfree() the words. */

#ifndef SAVAIL_WHY_STEPS_H
#define SAVAIL_WHY_STEPS_H

#include "slurm/cluster_state.h"
#include "slurm/steps.h"

/* What a job's steps draw on. Memory is in MB, over all its nodes. */
struct job_budget {
	const slurm_conf_t *config;
	uint64_t nodes, cpus, mb;
	uint64_t mb_per_cpu; /* that a step inherits, or zero */
	bool steps_inherit_figure; /* or else a plain step counts for nothing */
};

/* Whether the kernel or OverMemoryKill ended the step for its memory. */
bool why_step_was_killed(const struct step *step, const struct job_budget *job);

/*
 * For a step that was killed at a limit which more memory for the job would not
 * raise: a clause on that limit, and the advice. Else NULL.
 */
char *why_step_own_limit(const struct step *step, const struct job_budget *job,
			 char **advice, uint64_t *suggested_mb);

/* Sentences on a step that waits for memory, or would; else NULL. */
char *why_steps_compete(const struct steps *steps,
			const struct job_budget *job);

/* The most CPUs that the job's memory allows a step, if not all; else zero. */
uint64_t why_widest_step(const struct job_budget *job);

/* The whole report on one step. */
void why_report_step(const struct cluster_state *cluster, const job_info_t *job,
		     const struct step *step, const struct steps *running,
		     const struct job_budget *budget, bool json);

/* mb and a part of it more, as a round figure. */
uint64_t why_with_margin(uint64_t mb, uint64_t divisor);

#endif
