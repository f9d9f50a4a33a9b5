/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is written to a job as it starts, and undone when it ends. */

#ifndef CONS_AVAIL_STARTED_H
#define CONS_AVAIL_STARTED_H

#include "slurm/compat.h"

/* The job is about to start. An array has not yet been split. */
extern void started_expect(const job_record_t *job);

/* The job has its resources: it is starting, or was recovered from state. */
extern void started_write(job_record_t *job);

extern void started_undo(job_record_t *job);

#endif
