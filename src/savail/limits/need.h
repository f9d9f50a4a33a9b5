/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How much of one TRES a request counts for under a limit. */

#ifndef SAVAIL_LIMITS_NEED_H
#define SAVAIL_LIMITS_NEED_H

#include "limits/limits.h"

struct need {
	uint64_t asked; /* as in ReqTRES */
	uint64_t placed; /* on the nodes that an idle cluster would give it */
	uint64_t least; /* on any nodes */
};

/* tres is such as "cpu", "billing" or "gres/gpu:a100". */
struct need limits_need(const struct limits *limits, const char *tres);

/* The time that the job needs at least; NO_VAL if Slurm will fit one. */
uint32_t limits_need_minutes(const struct job_request *request);

/* False if Slurm may be showing a partition's MaxTime for want of a limit. */
bool limits_need_minutes_known(const struct limits *limits);

#endif
