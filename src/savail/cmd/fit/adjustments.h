/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the controller changes in a request before the scheduler tries it. */

#ifndef SAVAIL_ADJUSTMENTS_H
#define SAVAIL_ADJUSTMENTS_H

#include "slurm/cluster_state.h"

/* The task count that the controller takes or works out, or zero. */
uint32_t adjusted_tasks(const job_desc_msg_t *desc);

/* Add CPUs to a request over MaxMemPerCPU. Returns whether it needs any. */
bool adjust_cpus(job_desc_msg_t *desc, const struct cluster_state *cluster,
		 const partition_info_t *partition);

/*
 * --contiguous fills the gaps in --nodelist. With more names than its least
 * count of nodes, a job requires none of them, and has no others. The new lists
 * are left to the exit.
 */
void adjust_nodelist(job_desc_msg_t *desc, const struct cluster_state *cluster);

#endif
