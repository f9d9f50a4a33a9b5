/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's lists of resources, in each spelling that its replies use. */

#include "slurm/tres.h"
#include "unit.h"

static const struct {
	const char *list, *name;
	uint64_t count;
} figures[] = {
	{ NULL, "cpu", 0 },
	{ "cpu=4,mem=100M", "cpu", 4 },
	{ "cpu=4,mem=100M", "mem", 100 },
	{ "cpu=4,mem=1.50G", "mem", 1536 },
	{ "mem=2T", "mem", 2097152 },
	{ "mem=99999999999999P", "mem", UINT64_MAX },
	{ "vmem=5,memory=6", "mem", 0 },
	{ "gres/gpu:a=1,gres/gpu=3", "gres/gpu", 3 },
};

static const struct {
	const char *list;
	struct gres first;
	uint64_t gpus;
} requests[] = {
	{ "gres:gpu", { "gpu", "", 1 }, 1 },
	{ "gres:gpu:a:2,gres:gpu:b:3", { "gpu", "a", 2 }, 5 },
	{ "cpu=2,gres/gpu=4", { "gpu", "", 4 }, 4 },
	{ "gres/gpu:1g.5gb:2", { "gpu", "1g.5gb", 2 }, 2 },
	{ "gres/bandwidth:2K,gres/gpu", { "bandwidth", "", 2048 }, 1 },
};

static const struct {
	const char *list;
	struct gres wanted; /* with the count that the node has */
} nodes[] = {
	{ NULL, { "gpu", "", 0 } },
	{ "gpu:a:2(S:0-1),gpu:b:1", { "gpu", "", 3 } },
	{ "gpu:a:2(S:0-1),gpu:b:1", { "gpu", "b", 1 } },
	{ "gpu:a:2(IDX:0,3),nic:1", { "nic", "", 1 } },
	{ "gpu:(null):2(IDX:0-1)", { "gpu", "", 2 } },
	{ "gpu:2", { "gpu", "a", 0 } },
	{ "gpus:2", { "gpu", "", 0 } },
};

START_TEST(a_figure_is_found_by_name)
{
	ck_assert_uint_eq(tres_count(figures[_i].list, figures[_i].name),
			  figures[_i].count);
}
END_TEST

START_TEST(a_request_is_read)
{
	const char *list = requests[_i].list;
	struct gres gres;

	ck_assert_uint_eq(tres_gpus(list), requests[_i].gpus);
	ck_assert(tres_next_gres(&list, &gres));
	ck_assert_str_eq(gres.name, requests[_i].first.name);
	ck_assert_str_eq(gres.type, requests[_i].first.type);
	ck_assert_uint_eq(gres.count, requests[_i].first.count);
}
END_TEST

START_TEST(a_nodes_gres_are_counted)
{
	ck_assert_uint_eq(gres_count(nodes[_i].list, &nodes[_i].wanted),
			  nodes[_i].wanted.count);
}
END_TEST

void add_tests(TCase *tests)
{
	add_table(tests, a_figure_is_found_by_name, figures);
	add_table(tests, a_request_is_read, requests);
	add_table(tests, a_nodes_gres_are_counted, nodes);
}
