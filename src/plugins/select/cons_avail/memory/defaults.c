/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeping a default a default. */

#include "job_spec.h"
#include "memory/defaults.h"

extern void defaults_job_started(job_record_t *job)
{
	if (HAVE_SELECT_MEM_REDUCE && !(job->bit_flags & JOB_MEM_SET) &&
	    (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)))
		job->bit_flags |= JOB_STARTED_WITH_DEFAULT;
}

extern void defaults_job_ended(job_record_t *job)
{
	if (job->bit_flags & JOB_STARTED_WITH_DEFAULT)
		job->bit_flags &= ~(JOB_STARTED_WITH_DEFAULT | JOB_MEM_SET);
}
