/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The report on a job that has ended. */

#ifndef SAVAIL_ENDED_H
#define SAVAIL_ENDED_H

#include "slurm/cluster_state.h"
#include "slurm/job_id.h"

/* Of a job that the controller remembers. step is an id's, or NULL. */
void why_report_ended(const struct cluster_state *cluster,
		      const job_info_t *job, const char *step, bool json);

/* Of one that it does not show. Dies unless accounting has its end. */
void why_report_forgotten(const struct cluster_state *cluster,
			  const struct job_id *id, bool json);

#endif
