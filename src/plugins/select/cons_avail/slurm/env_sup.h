/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The variables that the controller adds to a job's environment.
 *
 * Slurm keeps them in details->env_sup, and saves them with the job. They
 * replace inherited variables in a batch script and under salloc, where a
 * component's also get its _HET_GROUP_ suffix. srun only adds those it lacks.
 * None can be unset this way.
 */

#ifndef CONS_AVAIL_ENV_SUP_H
#define CONS_AVAIL_ENV_SUP_H

#include "slurm/compat.h"

extern void env_sup_set(job_record_t *job, const char *name, const char *value);

extern void env_sup_set_number(job_record_t *job, const char *name,
			       uint64_t value);

/* Remove each variable whose name starts with the prefix. */
extern void env_sup_remove(job_record_t *job, const char *prefix);

#endif
