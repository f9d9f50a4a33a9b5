/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which nodes are taken from runs of consecutive ones. */

#include <ctype.h>

#include "consec_nodes.h"
#include "unit.h"

#define MAX_NODES 40

/*
 * One character for each index. A digit is a node with so many CPUs; a letter
 * is a heavier one (a has 1 CPU, b has 2); a dot is a gap.
 */
static const struct {
	const char *nodes;
	struct consec_request demand;
	const char *taken;
} choices[] = {
	/* The smallest run that suffices, from its start. */
	{ "4444.44.444", { 2, 2, 2 }, ".....xx...." },
	{ "4444.44.444", { 3, 3, 3 }, "........xxx" },
	{ "4.4444", { 2, 2, 2 }, "..xx.." },
	{ "88.222", { 2, 2, 2 }, "...xx." },
	/* Of equal runs, the first. */
	{ "44.44", { 2, 2, 2 }, "xx..." },
	{ "44.44.44", { 4, 4, 4 }, "xx.xx..." },
	/* If none suffices: the largest, then the best fit for the rest. */
	{ "44.444.4", { 4, 4, 4 }, "...xxx.x" },
	/* Weight comes before fit, and ends a run. */
	{ "dd.4.4", { 2, 2, 2 }, "...x.x" },
	{ "dd4ddd", { 3, 3, 3 }, "xxx..." },
	/* CPUs can call for more nodes. */
	{ "44.4444", { 1, 1, 9 }, "...xxx." },
	/* The last node is the first of the smallest that have the CPUs. */
	{ "82448", { 1, 1, 3 }, "..x.." },
	/* A run need only have the least number of nodes to suffice. */
	{ "44.4444", { 2, 3, 2 }, "xx.x..." },
	/* A run with more CPUs displaces one that has enough nodes. */
	{ "11.8", { 2, 2, 2 }, "x..x" },
};

static const struct {
	const char *nodes;
	struct consec_request demand;
} too_much[] = {
	{ "", { 1, 1, 1 } },
	{ "4.4", { 3, 3, 3 } },
	{ "4.4", { 1, 3, 1 } },
	{ "4.4", { 1, 1, 9 } },
};

static size_t _read(const char *picture, struct consec_node *nodes)
{
	size_t count = 0;

	for (uint32_t i = 0; picture[i]; i++) {
		bool heavy = islower(picture[i]);

		if (picture[i] != '.')
			nodes[count++] = (struct consec_node){
				.weight = heavy,
				.index = i,
				.cpus = picture[i] - (heavy ? ('a' - 1) : '0'),
			};
	}
	return count;
}

START_TEST(worked_choices)
{
	struct consec_node nodes[MAX_NODES];
	char taken[MAX_NODES + 1] = "";
	size_t count = _read(choices[_i].nodes, nodes);

	ck_assert(consec_nodes_choose(nodes, count, choices[_i].demand));
	for (size_t i = 0; choices[_i].nodes[i]; i++)
		taken[i] = '.';
	for (size_t i = 0; i < count; i++)
		if (nodes[i].chosen)
			taken[nodes[i].index] = 'x';
	ck_assert_str_eq(taken, choices[_i].taken);
}
END_TEST

START_TEST(unmet_demands)
{
	struct consec_node nodes[MAX_NODES];
	size_t count = _read(too_much[_i].nodes, nodes);

	ck_assert(!consec_nodes_choose(nodes, count, too_much[_i].demand));
}
END_TEST

static void _try_met_from_the_lightest(void)
{
	struct consec_node nodes[MAX_NODES];
	struct consec_request demand = { .min_nodes = draw(1, 20) };
	uint32_t count = draw(1, MAX_NODES), index = 0, all_cpus = 0;
	uint32_t chosen, marked = 0, cpus = 0;

	demand.wanted_nodes = demand.min_nodes + draw(0, 3);
	demand.cpus = draw(1, 100);
	for (uint32_t i = 0; i < count; i++) {
		index += draw(0, 3) ? 1 : 2;
		nodes[i] = (struct consec_node){ .index = index };
		nodes[i].weight = !draw(0, 4);
		nodes[i].cpus = draw(1, 8);
		all_cpus += nodes[i].cpus;
	}

	chosen = consec_nodes_choose(nodes, count, demand);
	require((chosen > 0) ==
		((count >= demand.wanted_nodes) && (all_cpus >= demand.cpus)));
	if (!chosen)
		return;
	for (uint32_t i = 0; i < count; i++) {
		if (!nodes[i].chosen)
			continue;
		marked++;
		cpus += nodes[i].cpus;
		for (uint32_t j = 0; j < count; j++)
			require(nodes[j].chosen ||
				(nodes[j].weight >= nodes[i].weight));
	}
	require(marked == chosen);
	require((chosen >= demand.wanted_nodes) && (cpus >= demand.cpus));
}

START_TEST(met_from_the_lightest)
{
	for_many_seeds(_try_met_from_the_lightest);
}
END_TEST

void add_tests(TCase *tests)
{
	add_table(tests, worked_choices, choices);
	add_table(tests, unmet_demands, too_much);
	tcase_add_test(tests, met_from_the_lightest);
}
