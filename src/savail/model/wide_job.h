/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a pending job of many nodes would hold, without a visit to each. */

#ifndef SAVAIL_WIDE_JOB_H
#define SAVAIL_WIDE_JOB_H

#include "model/job_request.h"

/*
 * The total that placement_find() would come to, or NO_VAL64 if the job does
 * not fit. False unless the job is wide and its tasks are dealt evenly.
 */
bool wide_job_total(const struct cluster_state *cluster,
		    const struct job_request *request, enum avail_policy policy,
		    uint64_t *total_mb);

#endif
