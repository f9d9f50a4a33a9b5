/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The question that is put to each node: can it take this job? */

#ifndef SAVAIL_FIT_TEST_H
#define SAVAIL_FIT_TEST_H

#include "model/job_request.h"
#include "slurm/node_jobs.h"

/* Some of a job. */
struct portion {
	uint32_t tasks;
	uint64_t gpus; /* of those asked for the job as a whole */
};

struct fit_test {
	const struct cluster_state *cluster;
	const struct node_jobs *node_jobs; /* NULL: all idle and in service */
	struct job_request request; /* from job_request_under() */
	struct portion least; /* that a node must take, if it takes any */
};

#endif
