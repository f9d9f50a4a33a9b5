/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Sparing running jobs when the newcomer has a choice of features.
 *
 * For -C '[a|b]', Slurm offers the nodes of a, and those of b only if that
 * fails. Left alone, the job would preempt on a although b is idle.
 */

#ifndef CONS_AVAIL_CHOICES_H
#define CONS_AVAIL_CHOICES_H

#include "slurm/job_test.h"

/* Whether the job should try another choice before it preempts on this one. */
extern bool choices_forbid_preemption(const job_test_t *test);

#endif
