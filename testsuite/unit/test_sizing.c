/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sizing rules, by worked examples. */

#include "avail_layout.h"
#include "avail_sizing.h"
#include "unit.h"

#define PER_CPU(m) .whole_node = true, .unit = AVAIL_PER_CPU, .mb = (m)
#define PER_GPU(m) .whole_node = true, .unit = AVAIL_PER_GPU, .mb = (m)
#define TASKS(n) .tasks_given = true, .tasks = (n)
#define STRICT .policy = AVAIL_POLICY_STRICT
#define CAPPED .policy = AVAIL_POLICY_CAPPED
#define DEFAULT .site_default = true
#define PACKED .launched_stride = AVAIL_STRIDE_PACK
#define HUGE (UINT64_C(1) << 62)

static struct avail_share _node(uint64_t usable_mb)
{
	return (struct avail_share){ .usable_mb = usable_mb,
				     .room_mb = usable_mb,
				     .cpus = 16,
				     .gpus = 4,
				     .all_gpus = 4 };
}

/* clang-format off */

/* On one node of 2800 MB. A job that needs more than that does not fit. */
static const struct {
	struct avail_request request;
	uint64_t hold_mb;
	enum avail_rule rule;
} rules[] = {
	{ { PER_CPU(2500), TASKS(1) }, 2500, AVAIL_RULE_TASKS },
	{ { PER_CPU(100), TASKS(1) }, 100, AVAIL_RULE_TASKS },
	{ { PER_CPU(2800), TASKS(1) }, 2800, AVAIL_RULE_TASKS },
	{ { PER_CPU(2801), TASKS(1) }, 2801, AVAIL_RULE_TASKS },
	{ { PER_CPU(1000), TASKS(3) }, 3000, AVAIL_RULE_TASKS },
	{ { PER_CPU(400), TASKS(2), .cpus_per_task = 3 }, 2400, AVAIL_RULE_TASKS },
	{ { PER_CPU(100), TASKS(1), .min_cpus_per_node = 4 }, 400, AVAIL_RULE_TASKS },
	{ { PER_CPU(100), TASKS(1), .gpus_per_node = 2, .cpus_per_gpu = 3 },
	  600, AVAIL_RULE_TASKS },
	{ { PER_CPU(100), TASKS(40), .overcommit = true }, 1600, AVAIL_RULE_TASKS },
	{ { PER_CPU(1000), TASKS(40), .overcommit = true }, 2800, AVAIL_RULE_TASKS },

	{ { PER_CPU(100) }, 1600, AVAIL_RULE_ALL_CPUS },
	{ { PER_CPU(1000) }, 2800, AVAIL_RULE_ALL_CPUS },
	{ { PER_CPU(3000) }, 3000, AVAIL_RULE_ALL_CPUS },
	{ { PER_CPU(100), TASKS(1), DEFAULT }, 1600, AVAIL_RULE_ALL_CPUS },
	{ { PER_CPU(200), DEFAULT }, 2800, AVAIL_RULE_ALL_CPUS },

	{ { STRICT, PER_CPU(100) }, 100, AVAIL_RULE_TASKS },
	{ { STRICT, PER_CPU(100), TASKS(2), DEFAULT }, 200, AVAIL_RULE_TASKS },
	{ { CAPPED, PER_CPU(100), TASKS(1) }, 1600, AVAIL_RULE_ALL_CPUS },
	{ { CAPPED, PER_CPU(2500), TASKS(1) }, 2800, AVAIL_RULE_ALL_CPUS },
	{ { CAPPED, PER_CPU(1000), TASKS(3) }, 3000, AVAIL_RULE_ALL_CPUS },
	{ { CAPPED, PER_GPU(400), .gpus_per_node = 1 }, 1600, AVAIL_RULE_ALL_GPUS },
	{ { CAPPED, PER_GPU(800), .gpus_per_node = 1 }, 2800, AVAIL_RULE_ALL_GPUS },
	{ { CAPPED, .max_mb_per_node = 1500 }, 2800, AVAIL_RULE_NODE },

	{ { PER_GPU(400), .gpus_per_node = 1 }, 400, AVAIL_RULE_GPUS },
	{ { PER_GPU(400), TASKS(3), .gpus_per_task = 1 }, 1200, AVAIL_RULE_GPUS },
	{ { PER_GPU(800), .gpus_per_job = 4 }, 3200, AVAIL_RULE_GPUS },
	{ { PER_GPU(400), .gpus_per_node = 1, DEFAULT }, 1600, AVAIL_RULE_ALL_GPUS },
	{ { PER_GPU(800), .gpus_per_node = 1, DEFAULT }, 2800, AVAIL_RULE_ALL_GPUS },
	{ { PER_GPU(800), .gpus_per_node = 4, DEFAULT }, 3200, AVAIL_RULE_ALL_GPUS },

	{ { .mb = 0 }, 2800, AVAIL_RULE_NODE },
	{ { PER_CPU(0), TASKS(1) }, 0, AVAIL_RULE_CONS_TRES },
	{ { .max_mb_per_node = 1500 }, 1500, AVAIL_RULE_NODE },
	{ { .max_mb_per_node = 9000 }, 2800, AVAIL_RULE_NODE },
	{ { .max_mb_per_cpu = 100 }, 1600, AVAIL_RULE_NODE },
	{ { .max_mb_per_cpu = HUGE }, 2800, AVAIL_RULE_NODE },

	{ { .whole_node = true, .mb = 500 }, 500, AVAIL_RULE_CONS_TRES },
	{ { .unit = AVAIL_PER_CPU, .mb = 100 }, 1600, AVAIL_RULE_CONS_TRES },
	{ { .unit = AVAIL_PER_GPU, .mb = 400, .gpus_per_node = 2 }, 800, AVAIL_RULE_CONS_TRES },

	/* Each of these products would wrap to zero. */
	{ { PER_CPU(HUGE), TASKS(4) }, UINT64_MAX, AVAIL_RULE_TASKS },
	{ { PER_CPU(HUGE), .cpus_per_task = 4 }, UINT64_MAX, AVAIL_RULE_ALL_CPUS },
	{ { PER_GPU(HUGE), .gpus_per_node = 4 }, UINT64_MAX, AVAIL_RULE_GPUS },
};

/* On two nodes. */
static const struct {
	struct avail_request request;
	uint64_t usable_mb[2], hold_mb[2];
	uint32_t announced_cpus[2];
} splits[] = {
	{ { PER_CPU(1000), TASKS(3) },
	  { 2800, 2800 }, { 2000, 1000 }, { 16, 16 } },
	{ { PER_CPU(1200), TASKS(1), .tasks_per_node = 2 },
	  { 2800, 2800 }, { 2400, 2400 }, { 16, 16 } },
	{ { PER_CPU(100), TASKS(6), .launched_stride = 4 },
	  { 2800, 2800 }, { 400, 300 }, { 16, 16 } },
	{ { PER_CPU(100), TASKS(6), PACKED },
	  { 2800, 2800 }, { 600, 300 }, { 16, 16 } },
	{ { .mb = 0 },
	  { 1280, 1920 }, { 1280, 1920 }, { 16, 16 } },
	{ { PER_GPU(400), .gpus_per_job = 4 },
	  { 900, 900 }, { 800, 800 }, { 16, 16 } },
	{ { PER_GPU(400), .gpus_per_job = 4 },
	  { 500, 2800 }, { 400, 1200 }, { 16, 16 } },

	/* These fit only when trimmed. */
	{ { PER_CPU(1000), TASKS(10) },
	  { 2800, 28000 }, { 2000, 8000 }, { 2, 16 } },
	{ { PER_CPU(1000), TASKS(4), PACKED },
	  { 2800, 2800 }, { 2000, 2000 }, { 2, 2 } },
	{ { PER_GPU(400), TASKS(3), .gpus_per_task = 1 },
	  { 500, 2800 }, { 400, 800 }, { 1, 7 } },
};

/* Of nodes with 2800 MB. */
static const struct {
	struct avail_request request;
	uint32_t min_nodes, max_nodes, nodes;
	uint64_t most_mb;
} spreads[] = {
	{ { PER_CPU(250), TASKS(40) }, 3, 100, 4, 2500 },
	{ { PER_CPU(250), TASKS(40) }, 5, 100, 5, 2000 },
	{ { PER_CPU(250), TASKS(40) }, 3, 3, 0, 0 },
	{ { PER_CPU(250), TASKS(40) }, 5, 4, 0, 0 },
	{ { PER_CPU(100), TASKS(1) }, 0, UINT32_MAX, 1, 100 },
	{ { PER_CPU(HUGE), TASKS(8) }, 1, UINT32_MAX, 0, 0 },
	{ { PER_GPU(1000), .gpus_per_job = 4 }, 1, 8, 2, 2000 },
	{ { PER_GPU(1000), TASKS(1), .tasks_per_node = 1, .gpus_per_job = 4 }, 1, 8, 2, 2000 },
};

static const struct {
	struct avail_request request;
	bool exceeds;
} steps[] = {
	{ { PER_CPU(1200), TASKS(2) }, false },
	{ { PER_CPU(100) }, false },
	{ { PER_CPU(1000) }, true },
	{ { STRICT, PER_CPU(100) }, true },
	{ { CAPPED, PER_CPU(2500), TASKS(1) }, true },
	{ { PER_CPU(1000), TASKS(2), .overcommit = true }, false },
	{ { PER_CPU(1000), TASKS(40), .overcommit = true }, true },
	{ { PER_GPU(400), .gpus_per_node = 1 }, false },
};

/* clang-format on */

START_TEST(one_node)
{
	struct avail_share node = _node(2800);
	bool fits = avail_size(&rules[_i].request, &node, 1, AVAIL_NO_TRIM);

	ck_assert_int_eq(avail_rule(&rules[_i].request), rules[_i].rule);
	ck_assert_str_ne(avail_rule_text(rules[_i].rule), "");
	ck_assert_uint_eq(node.hold_mb, rules[_i].hold_mb);
	ck_assert_int_eq(fits, rules[_i].hold_mb <= 2800);
}
END_TEST

START_TEST(two_nodes)
{
	const struct avail_request *request = &splits[_i].request;
	struct avail_share nodes[] = { _node(splits[_i].usable_mb[0]),
				       _node(splits[_i].usable_mb[1]) };

	ck_assert_int_eq(avail_size(request, nodes, 2, AVAIL_NO_TRIM),
			 splits[_i].announced_cpus[0] == nodes[0].cpus);
	ck_assert(avail_size(request, nodes, 2, AVAIL_MAY_TRIM));
	for (size_t i = 0; i < 2; i++) {
		ck_assert_uint_eq(nodes[i].hold_mb, splits[_i].hold_mb[i]);
		ck_assert_uint_eq(nodes[i].announced_cpus,
				  splits[_i].announced_cpus[i]);
	}
}
END_TEST

START_TEST(nodes_needed)
{
	struct avail_share node = _node(2800);
	uint64_t most_mb = 0;

	ck_assert_uint_eq(avail_nodes_needed(&spreads[_i].request, &node,
					     spreads[_i].min_nodes,
					     spreads[_i].max_nodes,
					     AVAIL_NO_TRIM, &most_mb),
			  spreads[_i].nodes);
	ck_assert_uint_eq(most_mb, spreads[_i].most_mb);
}
END_TEST

START_TEST(step_would_exceed)
{
	struct avail_share node = _node(2800);

	ck_assert(avail_size(&steps[_i].request, &node, 1, AVAIL_NO_TRIM));
	ck_assert_int_eq(avail_step_would_exceed(&steps[_i].request, &node),
			 steps[_i].exceeds);
}
END_TEST

START_TEST(listed_tasks_decide)
{
	struct avail_request request = { PER_CPU(500), TASKS(5) };
	struct avail_share nodes[] = { _node(2800), _node(2800) };

	nodes[0].listed_tasks = 1;
	nodes[1].listed_tasks = 4;
	ck_assert(avail_size(&request, nodes, 2, AVAIL_NO_TRIM));
	ck_assert_uint_eq(nodes[0].hold_mb, 500);
	ck_assert_uint_eq(nodes[1].hold_mb, 2000);
}
END_TEST

START_TEST(a_layout_in_doubt_holds_more_within_the_room)
{
	struct avail_request request = { PER_CPU(100), TASKS(6), PACKED,
					 .cpus_per_task = 4,
					 .srun_lacks_cpus_per_task = true };
	struct avail_share nodes[] = { _node(2800), _node(2000) };

	ck_assert(avail_size(&request, nodes, 2, AVAIL_NO_TRIM));
	ck_assert_uint_eq(nodes[0].hold_mb, 2400);
	ck_assert_uint_eq(nodes[0].most_tasks, 6);
	ck_assert_uint_eq(nodes[1].hold_mb, 2000);
}
END_TEST

START_TEST(an_even_layout_is_never_in_doubt)
{
	struct avail_request request = { PER_CPU(100),
					 TASKS(5),
					 .cpus_per_task = 2,
					 .launched_stride = AVAIL_STRIDE_EVEN,
					 .announced_stride = AVAIL_STRIDE_EVEN,
					 .srun_lacks_cpus_per_task = true };
	struct avail_share nodes[] = { _node(2800), _node(2800) };

	ck_assert(avail_size(&request, nodes, 2, AVAIL_NO_TRIM));
	ck_assert_uint_eq(nodes[0].hold_mb, 600);
	ck_assert_uint_eq(nodes[1].hold_mb, 400);
}
END_TEST

START_TEST(no_fit_without_room_or_nodes)
{
	struct avail_request request = { PER_CPU(1000), TASKS(2) };
	struct avail_share node = _node(2800);

	ck_assert(!avail_size(&request, &node, 0, AVAIL_MAY_TRIM));
	node.room_mb = 1999;
	ck_assert(!avail_size(&request, &node, 1, AVAIL_NO_TRIM));
	ck_assert(!avail_size(&request, &node, 1, AVAIL_MAY_TRIM));
}
END_TEST

void add_tests(TCase *tests)
{
	add_table(tests, one_node, rules);
	add_table(tests, two_nodes, splits);
	add_table(tests, nodes_needed, spreads);
	add_table(tests, step_would_exceed, steps);
	tcase_add_test(tests, listed_tasks_decide);
	tcase_add_test(tests, a_layout_in_doubt_holds_more_within_the_room);
	tcase_add_test(tests, an_even_layout_is_never_in_doubt);
	tcase_add_test(tests, no_fit_without_room_or_nodes);
}
