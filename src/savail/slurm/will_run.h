/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's own test of a request, as made by "sbatch --test-only". */

#ifndef SAVAIL_WILL_RUN_H
#define SAVAIL_WILL_RUN_H

#include "util/compat.h"

struct will_run {
	int error;
	will_run_response_msg_t *plan; /* NULL on an error; left to the exit */
};

/*
 * Dies if the controller gives no answer. aloud passes on job_submit's words.
 */
struct will_run will_run_ask(job_desc_msg_t desc, bool aloud);

/* The test gives these errors for want of nodes in service, too. */
static inline bool will_run_blames_nodes(int error)
{
	return (error == ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE) ||
	       (error == ESLURM_REQUESTED_PART_CONFIG_UNAVAILABLE);
}

#endif
