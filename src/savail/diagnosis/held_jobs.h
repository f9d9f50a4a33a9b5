/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Jobs that are held with BadConstraints, and would fit if released. */

#ifndef SAVAIL_DIAGNOSIS_HELD_JOBS_H
#define SAVAIL_DIAGNOSIS_HELD_JOBS_H

#include "slurm/cluster_state.h"

struct job_list {
	char *words; /* for a shell, each after a space */
	uint64_t count;
};

struct held_jobs {
	struct job_list fit_now;
	struct job_list need_plugin; /* they would fit, were it enforcing */
};

bool held_jobs_includes(const job_info_t *job);

/* Call it once. The result is left to the exit. */
struct held_jobs held_jobs_find(const struct cluster_state *now);

#endif
