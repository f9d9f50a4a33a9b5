/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * MaxMemPerNode, for a job on whole nodes.
 *
 * Slurm's own check multiplies the job's per-CPU memory, or else the default,
 * by all of a node's CPUs. Where that would stop the job, and the release lets
 * the plugin take the check over, the limit bounds what the job holds instead.
 */

#ifndef AVAIL_MAX_MEM_H
#define AVAIL_MAX_MEM_H

#include "avail_sizing.h"

/* Whether Slurm's own check would stop the job over a node of so many CPUs. */
bool avail_max_mem_binds(const struct avail_request *request, uint32_t cpus);

/* The most that the job may hold on a node. */
uint64_t avail_max_mem_usable(const struct avail_request *request,
			      uint32_t cpus, uint64_t usable_mb);

#endif
