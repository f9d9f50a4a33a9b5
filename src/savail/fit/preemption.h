/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whom a pending job may preempt, and how. */

#ifndef SAVAIL_PREEMPTION_H
#define SAVAIL_PREEMPTION_H

#include "fit/job_request.h"
#include "slurm/node_jobs.h"

/* Under preempt/qos, add the QOS records to the survey in one request. */
void preemption_load(struct survey *survey);

/* False if that was refused, as it may be under PrivateData. */
bool preemption_is_known(const struct survey *survey);

/* GraceTime and PreemptExemptTime only delay it, and are left aside. */
enum avail_preemption preemption_of(const struct survey *survey,
				    const struct demand *demand,
				    const struct occupant *occupant);

#endif
