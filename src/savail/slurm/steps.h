/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's steps, from the controller or from accounting. Memory is in MB. */

#ifndef SAVAIL_SLURM_STEPS_H
#define SAVAIL_SLURM_STEPS_H

#include "util/compat.h"

struct step {
	char *name; /* as after the dot of its id */
	bool by_srun; /* and not the batch script or the like */
	uint32_t state;
	const char *submit_line; /* or NULL */
	uint64_t nodes, cpus, tasks;
	uint64_t mb; /* its limit, over all its nodes */
	uint64_t peak_mb; /* or zero */
};

struct steps {
	struct step *all;
	size_t count;
};

/* The results are left to the exit. A job whose steps are hidden has none. */
struct steps steps_running(const job_info_t *job);
struct steps steps_recorded(const slurmdb_job_rec_t *record);

/* One of those of a record. xfree() its name. */
struct step step_from_record(const slurmdb_step_rec_t *record);

/* Dies if the job has no such step. */
const struct step *steps_find(const struct steps *steps, const job_info_t *job,
			      const char *name);

/* The option by which its srun named its memory, such as "--mem"; or NULL. */
const char *step_memory_option(const struct step *step);

#endif
