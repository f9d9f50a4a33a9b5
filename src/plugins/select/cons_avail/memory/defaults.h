/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeping a default a default.
 *
 * From Slurm 26.05, --mem-update lowers a running job's memory and sets its
 * JOB_MEM_SET. Slurm never clears that flag. After a requeue the job would have
 * its DefMemPerCPU as its own figure, and hold it for its tasks alone.
 */

#ifndef CONS_AVAIL_DEFAULTS_H
#define CONS_AVAIL_DEFAULTS_H

#include "slurm/compat.h"

/* For a job that has just started, or been recovered from saved state. */
extern void defaults_job_started(job_record_t *job);

/* If the job started with a default, it has one again. */
extern void defaults_job_ended(job_record_t *job);

#endif
