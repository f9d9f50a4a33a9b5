/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The limits and state by which a partition turns a job away. */

#ifndef SAVAIL_PARTITION_BAR_H
#define SAVAIL_PARTITION_BAR_H

#include "model/job_request.h"

/* Why the partition will not run the job, or WAIT_NO_REASON. */
uint32_t partition_bar(const struct cluster_state *cluster,
		       const struct job_request *request);

#endif
