/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The gang scheduler knows nothing of exclusive jobs. It suspends a job only if
 * it sees another on the same CPUs, and only if it believes that the job runs.
 */

#ifndef CONS_AVAIL_GANG_CLASH_H
#define CONS_AVAIL_GANG_CLASH_H

#include "compat.h"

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
extern void gang_refresh_obstacles(job_record_t *job);

#endif
