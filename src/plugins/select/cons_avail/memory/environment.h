/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a job's environment says of its memory.
 *
 * Every job gets CONS_AVAIL_MEM_PER_NODE, with the MB that it holds.
 *
 * srun sizes a step by SLURM_MEM_PER_CPU, _NODE or _GPU. Slurm sets none of
 * them for a job with --mem=0, DefMemPerGPU or a cleared figure (see steps.h).
 * Its steps would obey the one that it inherits, from the job that submitted it
 * or from its first component. So that one is set to 0, which means all that
 * the job holds. It has to be that very one, as srun dies if it finds two.
 */

#ifndef CONS_AVAIL_ENVIRONMENT_H
#define CONS_AVAIL_ENVIRONMENT_H

#include "slurm/compat.h"

/* For a job that is starting, once its figure is settled. */
extern void environment_write(job_record_t *job);

/* A job that is requeued must not keep what an earlier run was told. */
extern void environment_erase(job_record_t *job);

#endif
