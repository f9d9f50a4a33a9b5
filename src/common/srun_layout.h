/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where Slurm puts the tasks of a job that has whole nodes.
 *
 * Each function takes the job's shares in the order in which tasks are dealt.
 * slots is room to work in, with one element for each share.
 */

#ifndef SRUN_LAYOUT_H
#define SRUN_LAYOUT_H

#include "avail_layout.h"
#include "avail_request.h"

/* Whether a plain srun places tasks on a node whose memory is used up. */
bool srun_ignores_memory(const struct avail_request *request);

/* Set announced_cpus, without regard to memory. */
void srun_announce(const struct avail_request *request,
		   struct avail_share *shares, size_t count);

/* Announce only the CPUs of the tasks that the node has memory for. */
void srun_trim(const struct avail_request *request, struct avail_share *share);

/* Set tasks and gpus_used. Returns whether srun could launch that layout. */
bool srun_place(const struct avail_request *request, struct avail_share *shares,
		struct avail_task_slots *slots, size_t count);

/* The most tasks that any node could get, or zero if the layout is certain. */
uint64_t srun_most_tasks_in_doubt(const struct avail_request *request,
				  const struct avail_share *shares,
				  struct avail_task_slots *slots, size_t count);

/* What so many tasks could ask of the node, by any count that srun may use. */
uint64_t srun_memory_of_tasks(const struct avail_request *request,
			      const struct avail_share *share, uint64_t tasks);

/* Once hold_mb is set, announce fewer CPUs where srun would otherwise fail. */
void srun_settle_announcement(const struct avail_request *request,
			      struct avail_share *shares, size_t count);

#endif
