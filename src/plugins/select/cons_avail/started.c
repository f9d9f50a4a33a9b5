/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is written to a job as it starts, and undone when it ends. */

#include "job_spec.h"
#include "memory/defaults.h"
#include "memory/environment.h"
#include "memory/steps.h"
#include "started.h"

/* It is only compared. Slurm keeps its locks from one call to the next. */
static const job_record_t *expected;

extern void started_expect(const job_record_t *job)
{
	expected = job;
}

extern void started_write(job_record_t *job)
{
	const job_resources_t *resources = job->job_resrcs;
	bool starting = (job == expected);

	expected = NULL;
	if ((!IS_JOB_RUNNING(job) && !IS_JOB_SUSPENDED(job)) || !job->details ||
	    !job->part_ptr || !resources || !resources->node_bitmap ||
	    !resources->memory_allocated)
		return;

	/* Slurm has just set share_res anew. */
	job->bit_flags &= ~JOB_CHECKED_BY_TASKS;
	if (starting)
		environment_erase(job);
	defaults_job_started(job);
	steps_settle_figure(job, starting);
	if (starting)
		environment_write(job);
}

extern void started_undo(job_record_t *job)
{
	defaults_job_ended(job);
	steps_job_ended(job);
	environment_erase(job);
}
