/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Dealing tasks to nodes, against a dealer that goes task by task. */

#include <string.h>

#include "avail_layout.h"
#include "unit.h"

#define EVEN AVAIL_STRIDE_EVEN
#define PACK AVAIL_STRIDE_PACK
#define TOP UINT32_MAX
#define MAX_NODES 6

static const struct {
	uint64_t tasks;
	uint32_t stride, total[3], taken[3];
	uint64_t left;
} layouts[] = {
	{ 0, EVEN, { 4, 4, 4 }, { 0, 0, 0 }, 0 },
	{ 7, EVEN, { 4, 4, 4 }, { 3, 2, 2 }, 0 },
	{ 7, 0, { 4, 4, 4 }, { 3, 2, 2 }, 0 },
	{ 9, EVEN, { 1, 8, 8 }, { 1, 4, 4 }, 0 },
	{ 3, EVEN, { 0, 8, 8 }, { 0, 2, 1 }, 0 },
	{ 14, EVEN, { 4, 4, 4 }, { 4, 4, 4 }, 2 },
	{ 7, PACK, { 4, 4, 4 }, { 4, 2, 1 }, 0 },
	{ 8, 2, { 8, 8, 8 }, { 4, 2, 2 }, 0 },
	{ 5, 3, { 8, 8, 8 }, { 3, 1, 1 }, 0 },
	{ TOP, EVEN, { TOP, TOP, TOP }, { TOP / 3, TOP / 3, TOP / 3 }, 0 },
	{ UINT64_MAX, 2, { TOP, 0, 0 }, { TOP, 0, 0 }, UINT64_MAX - TOP },
	{ UINT64_MAX, PACK, { 1, 1, 1 }, { 1, 1, 1 }, UINT64_MAX - 3 },
};

START_TEST(worked_layouts)
{
	struct avail_task_slots nodes[3];

	for (size_t i = 0; i < COUNT(nodes); i++)
		nodes[i] =
			(struct avail_task_slots){ layouts[_i].total[i], 99 };
	ck_assert_uint_eq(avail_layout(layouts[_i].tasks, layouts[_i].stride,
				       nodes, COUNT(nodes)),
			  layouts[_i].left);
	for (size_t i = 0; i < COUNT(nodes); i++)
		ck_assert_uint_eq(nodes[i].taken, layouts[_i].taken[i]);
}
END_TEST

/* One turn: each node in order takes tasks until it has "level" of them. */
static uint64_t _raise_to(uint64_t level, uint64_t tasks,
			  struct avail_task_slots *nodes, size_t count)
{
	for (struct avail_task_slots *n = nodes; n < (nodes + count); n++)
		for (; tasks && (n->taken < level) && (n->taken < n->total);
		     tasks--)
			n->taken++;
	return tasks;
}

static void _try_against_task_by_task(void)
{
	const uint32_t most_seats = 20;
	struct avail_task_slots nodes[MAX_NODES] = { 0 },
				naive[MAX_NODES] = { 0 };
	uint32_t count = draw(0, MAX_NODES);
	uint32_t stride = draw(0, 4) ? draw(1, 5) : PACK;
	uint64_t tasks = draw(0, 80), left;

	for (size_t i = 0; i < count; i++)
		nodes[i].total = naive[i].total = draw(0, most_seats);

	left = _raise_to(1, tasks, naive, count);
	for (uint64_t turn = 1; turn <= most_seats; turn++)
		left = _raise_to(turn * stride, left, naive, count);
	require(avail_layout(tasks, stride, nodes, count) == left);
	require(!memcmp(nodes, naive, sizeof(nodes)));

	for (size_t i = 0; i < count; i++)
		naive[i].taken = 0;
	left = _raise_to(most_seats, tasks, naive, count);
	require(avail_layout_fill(tasks, nodes, count) == left);
	require(!memcmp(nodes, naive, sizeof(nodes)));
}

START_TEST(same_as_task_by_task)
{
	for_many_seeds(_try_against_task_by_task);
}
END_TEST

void add_tests(TCase *tests)
{
	add_table(tests, worked_layouts, layouts);
	tcase_add_test(tests, same_as_task_by_task);
}
