/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The report on a job that has started. */

#ifndef SAVAIL_WHY_STARTED_H
#define SAVAIL_WHY_STARTED_H

#include "model/job_request.h"

/* request is from job_request_read(). step is an id's, or NULL. */
void why_report_started(const struct cluster_state *cluster,
			const struct job_request *request, const char *step,
			bool json);

#endif
