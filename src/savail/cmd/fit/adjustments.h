/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the controller changes in a request before the scheduler tries it. */

#ifndef SAVAIL_ADJUSTMENTS_H
#define SAVAIL_ADJUSTMENTS_H

#include "slurm/cluster_state.h"

/* Of an adjusted request: the task count, given or worked out, or zero. */
uint32_t adjusted_tasks(const job_desc_msg_t *desc);

/*
 * Adjust the request to the partition. Returns whether MaxMemPerCPU adds CPUs.
 * Any new lists of nodes are left to the exit.
 */
bool adjust_request(job_desc_msg_t *desc, const struct cluster_state *cluster,
		    const partition_info_t *partition);

#endif
