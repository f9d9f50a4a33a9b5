/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The gang scheduler knows nothing of exclusive jobs. It suspends a job only if
 * it sees another on the same CPUs, and only if it believes that the job runs.
 */

#ifndef CONS_AVAIL_GANG_H
#define CONS_AVAIL_GANG_H

#include "slurm/compat.h"

/* Whether gang will find that the two allocations do not fit together. */
extern bool gang_sees_clash(const job_record_t *job,
			    const job_record_t *occupant);

/*
 * Where gang only counts CPUs, have an exclusive job count the threads that it
 * leaves unused, so that no other job seems to fit beside it.
 */
extern void gang_count_whole_nodes(job_record_t *job);

/*
 * After "scontrol resume", gang takes a job for suspended until it next looks.
 * Put that right for those which the job that is about to start must suspend.
 */
extern void gang_refresh_conflicts(job_record_t *job);

/*
 * Gang resumes a job beside an exclusive one if their tiers have been made
 * level, if the job was held and is released, or as GANG is turned off. Returns
 * the job in the way, in which case the resume must be refused; else NULL.
 */
extern job_record_t *gang_defer_resume(job_record_t *job);

/*
 * Gang still lists a job that it suspended before an administrator did. It
 * would resume the job a second time, and leave its nodes allocated for good.
 */
extern void gang_before_manual_resume(job_record_t *job);

/* Gang does not retry by itself: hand it back those that this job held up. */
extern void gang_job_ended(job_record_t *job);

extern void gang_forget_deferred(void);

#endif
