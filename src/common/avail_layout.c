/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How many of a job's tasks land on each of its nodes. */

#include "avail_layout.h"
#include "avail_math.h"

/* Offer each node up to "each" tasks. Returns how many are left. */
static uint64_t _deal(uint64_t tasks, uint64_t each,
		      struct avail_task_slots *nodes, size_t count)
{
	for (size_t i = 0; tasks && (i < count); i++) {
		uint64_t vacant = nodes[i].total - nodes[i].taken;
		uint64_t given = avail_min(avail_min(each, vacant), tasks);

		nodes[i].taken += given;
		tasks -= given;
	}
	return tasks;
}

static size_t _count_vacant(const struct avail_task_slots *nodes, size_t count)
{
	size_t vacant = 0;

	for (size_t i = 0; i < count; i++)
		vacant += (nodes[i].taken < nodes[i].total);
	return vacant;
}

static void _empty(struct avail_task_slots *nodes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		nodes[i].taken = 0;
}

uint64_t avail_layout_fill(uint64_t tasks, struct avail_task_slots *nodes,
			   size_t count)
{
	_empty(nodes, count);
	return _deal(tasks, UINT32_MAX, nodes, count);
}

uint64_t avail_layout(uint64_t tasks, uint32_t stride,
		      struct avail_task_slots *nodes, size_t count)
{
	size_t vacant;

	if (!stride)
		stride = AVAIL_STRIDE_EVEN;
	_empty(nodes, count);

	/* A node's first task counts towards its first turn. */
	tasks = _deal(tasks, 1, nodes, count);
	tasks = _deal(tasks, stride - 1, nodes, count);

	while (tasks && (vacant = _count_vacant(nodes, count))) {
		uint64_t full_turns = avail_max(tasks / vacant / stride, 1);

		tasks = _deal(tasks, full_turns * stride, nodes, count);
	}
	return tasks;
}
