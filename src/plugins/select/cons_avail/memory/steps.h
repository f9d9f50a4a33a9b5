/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a job's steps inherit.
 *
 * Steps ask for the job's per-CPU figure times their own CPUs. That is right
 * wherever the job holds as much, so the figure normally stays. But in
 * "-N1 --exclusive --mem-per-cpu=1000" on a node of 2800 MB, a plain srun would
 * ask for more than there is. There the figure is cleared, and each step may
 * use what the job holds on its node.
 */

#ifndef CONS_AVAIL_STEPS_H
#define CONS_AVAIL_STEPS_H

#include "slurm/compat.h"

/* For a job that is starting, or that has been recovered from saved state. */
extern void steps_settle_figure(job_record_t *job, bool starting);

/* Show the user's figure again. */
extern void steps_job_ended(job_record_t *job);

/*
 * Slurm gives a step that takes whole nodes the per-CPU figure times all their
 * CPUs. Lower that to what the job holds, before it is accounted.
 */
extern void steps_step_started(step_record_t *step);

#endif
