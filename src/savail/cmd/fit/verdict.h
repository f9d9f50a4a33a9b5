/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a submission can run: Slurm's own test, and the figures behind it. */

#ifndef SAVAIL_VERDICT_H
#define SAVAIL_VERDICT_H

#include "diagnosis/access.h"
#include "diagnosis/licenses.h"
#include "limits/limits.h"
#include "model/partition_fit.h"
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
	int error;
	will_run_response_msg_t *plan; /* NULL on an error */

	enum outlook outlook;
	bool accepted; /* by sbatch, if only to wait for ever */
	/* In the best partition; request.partition is NULL if none is known. */
	struct job_request request;
	struct partition_fit part_fit;
	struct limits limits;
	struct access access;
	struct license_shortage licenses;
	struct job_memory held; /* no nodes if that cannot be told */
	bool held_as_planned; /* or else on an idle cluster */
};

/* Dies if the controller gives no answer. The result is left to the exit. */
struct verdict verdict_reach(const struct submission *submission);

/* Whether Slurm's error is one that the nodes or a limit can account for. */
bool verdict_error_is_about_size(const struct verdict *verdict);

/* Whether the nodes would not have room even when idle and in service. */
bool verdict_nodes_too_small(const struct verdict *verdict);

/* Whether the nodes are too small for the CPUs that MaxMemPerCPU adds. */
bool verdict_lacks_added_cpus(const struct verdict *verdict);

/* Whether PrivateData may hide other users' jobs. */
bool verdict_jobs_hidden(const struct verdict *verdict);

#endif
