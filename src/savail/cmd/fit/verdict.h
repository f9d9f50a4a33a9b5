/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a submission can run: Slurm's own test, and the figures behind it. */

#ifndef SAVAIL_VERDICT_H
#define SAVAIL_VERDICT_H

#include "cmd/fit/figures.h"
#include "cmd/fit/start_checks.h"

/* From the worst to the best. */
enum outlook {
	OUTLOOK_NEVER,
	OUTLOOK_LATER,
	OUTLOOK_NOW
};

struct verdict {
	const struct cluster_state *cluster;
	const struct submission *submission;
	struct outcome slurm; /* the controller's answer */
	char *culprit; /* see culprit_find() */

	enum outlook outlook;
	bool accepted; /* by sbatch, if only to wait for ever */
	struct diagnosis found; /* request.partition is NULL if none is known */
	uint32_t component; /* of a heterogeneous job, that the rest is about */
	bool is_heterogeneous;
	struct held_figures held;
	struct obstacle obstacle;
	bool by_prefer; /* all this is about the nodes that meet --prefer */
};

/*
 * The verdict on one component. Dies if the controller gives no answer. The
 * result is left to the exit.
 */
struct verdict verdict_reach(const struct submission *submission);

#endif
