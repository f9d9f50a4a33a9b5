/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How many of a job's tasks land on each of its nodes. */

#ifndef AVAIL_LAYOUT_H
#define AVAIL_LAYOUT_H

#include <stddef.h>
#include <stdint.h>

/*
 * Every distribution gives each node one task, and then deals the rest in
 * turns. They differ in how many tasks a node takes in a turn, its "stride":
 * one for block and cyclic, N for plane=N, and all that fit for pack.
 */
#define AVAIL_STRIDE_EVEN 1
#define AVAIL_STRIDE_PACK UINT32_MAX

struct avail_task_slots {
	uint32_t total; /* in: the most tasks that the node takes */
	uint32_t taken; /* out */
};

/*
 * Deal tasks to nodes as Slurm does. A stride of zero counts as one.
 * Returns the number of tasks that found no slot. The time taken does not
 * grow with the number of tasks.
 */
uint64_t avail_layout(uint64_t tasks, uint32_t stride,
		      struct avail_task_slots *nodes, size_t count);

/* As avail_layout(), but fill each node before the next gets any task. */
uint64_t avail_layout_fill(uint64_t tasks, struct avail_task_slots *nodes,
			   size_t count);

#endif
