/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The jobs that have to be preempted for a job, and how long that takes. */

#ifndef SAVAIL_DIAGNOSIS_VICTIMS_H
#define SAVAIL_DIAGNOSIS_VICTIMS_H

#include "model/partition_fit.h"

/*
 * For CAUSE_PREEMPTION: a clause on the victim that takes the longest to leave.
 * *until is when it is gone at the latest, or zero if it goes at once.
 */
char *victims_describe(const struct partition_fit *part_fit, time_t *until);

/* Add to words what keeps preemption from making room, if anything does. */
void victims_add_obstacles(char **words, const struct partition_fit *part_fit);

#endif
