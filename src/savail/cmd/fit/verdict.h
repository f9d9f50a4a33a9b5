/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a submission can run: Slurm's own test, and the figures behind it. */

#ifndef SAVAIL_VERDICT_H
#define SAVAIL_VERDICT_H

#include "diagnosis/diagnosis.h"
#include "slurm/submission.h"

/* From the worst to the best. */
enum outlook {
	OUTLOOK_NEVER,
	OUTLOOK_LATER,
	OUTLOOK_NOW
};

struct verdict {
	const struct cluster_state *cluster;
	const struct submission *submission;
	/* The controller's answer, as to "sbatch --test-only": */
	job_desc_msg_t asked;
	int error;
	will_run_response_msg_t *plan; /* NULL on an error */
	bool plan_lacks_nodelist; /* so its nodes need not be the job's */
	char *culprit; /* see culprit_find() */

	enum outlook outlook;
	bool accepted; /* by sbatch, if only to wait for ever */
	struct diagnosis found; /* request.partition is NULL if none is known */
	uint32_t component; /* of a heterogeneous job, that the rest is about */
	bool is_heterogeneous;
	struct job_memory held; /* no nodes if that cannot be told */
	bool held_as_planned; /* or else on an idle cluster */
	bool held_is_exact; /* Slurm has no choice in dealing out its CPUs */
};

/*
 * The verdict on one component. Dies if the controller gives no answer. The
 * result is left to the exit.
 */
struct verdict verdict_reach(const struct submission *submission);

#endif
