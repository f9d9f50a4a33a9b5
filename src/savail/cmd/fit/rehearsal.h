/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts a request to Slurm's test the way that the scheduler would try it. */

#ifndef SAVAIL_REHEARSAL_H
#define SAVAIL_REHEARSAL_H

#include "diagnosis/diagnosis.h"
#include "slurm/will_run.h"

struct rehearsal {
	int error;
	will_run_response_msg_t *plan; /* NULL on an error */
	bool chose_nodes; /* savail chose them or their count, and not Slurm */
	/* With an error: sbatch queues the job, but it can never start. */
	bool cannot_deal_tasks;
};

/* Whether Slurm's test takes the request just as the scheduler would. */
bool rehearsal_is_needless(const struct diagnosis *found,
			   const job_desc_msg_t *desc);

/* In the partition of found. The result is left to the exit. */
struct rehearsal rehearse(const struct diagnosis *found, job_desc_msg_t desc);

#endif
