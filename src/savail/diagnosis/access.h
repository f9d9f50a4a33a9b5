/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The groups, accounts and QOS that a partition admits. */

#ifndef SAVAIL_ACCESS_H
#define SAVAIL_ACCESS_H

#include "model/job_request.h"

struct access {
	char *bar; /* why the partition turns the job away, or NULL */
	const char *unseen; /* the setting that could not be weighed, or NULL */
};

/*
 * Slurm's test passes over these settings unless EnforcePartLimits is set. The
 * result is left to the exit.
 */
struct access access_check(const slurm_conf_t *config,
			   const struct job_request *request);

#endif
