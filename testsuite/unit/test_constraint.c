/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's --constraint against one node's features. */

#include "constraint.h"
#include "unit.h"

static const struct {
	const char *expression, *features;
	bool allowed;
} plain[] = {
	{ NULL, NULL, true },
	{ "", "a", true },
	{ "a", NULL, false },
	{ "a", "ab", false },
	{ "a&b", "b,a", true },
	{ "a&b", "a", false },
	{ "a,b", "b", false },
	{ "a|b", "b", true },
	{ "a|b", "c", false },
	{ "a|b&c", "a", false }, /* from left to right, with no precedence */
	{ "a&b|c", "c", true },
	{ "a|(b&c)", "a", true },
	{ "(a|b)&(c|d)", "b,c", true },
	{ "(a|b)&(c|d)", "a,b", false },
};

static const struct {
	const char *expression, *features;
	struct constraint result;
} with_parts[] = {
	{ "a*2",
	  "b",
	  { .part_count = 1, .nodes_for = { 2 }, .allowed = true } },
	{ "[a*2&(b&c)*4]",
	  "b,c",
	  { .part_count = 2,
	    .nodes_for = { 2, 4 },
	    .allowed = true,
	    .parts_met = 2 } },
	{ "[a|b]",
	  "a",
	  { .part_count = 2,
	    .alternatives = 3,
	    .allowed = true,
	    .parts_met = 1 } },
	{ "[a|b]", "c", { .part_count = 2, .alternatives = 3 } },
};

static const char *const not_understood[] = {
	"!a",
	"a&",
	"&a",
	"(a",
	"a)",
	"(a]",
	"a*0",
	"a*2|b",
	"[a&b]",
	"((((((((a))))))))",
	("[a|a|a|a|a|a|a|a|a|a|a|a|a|a|a|a|"
	 "a|a|a|a|a|a|a|a|a|a|a|a|a|a|a|a|a]"),
};

START_TEST(features_decide)
{
	struct constraint result =
		constraint_test(plain[_i].expression, plain[_i].features);

	ck_assert(result.understood);
	ck_assert_int_eq(result.allowed, plain[_i].allowed);
	ck_assert_uint_eq(result.part_count, 0);
}
END_TEST

START_TEST(counts_and_alternatives_are_parts)
{
	const struct constraint *right = &with_parts[_i].result;
	struct constraint result = constraint_test(with_parts[_i].expression,
						   with_parts[_i].features);

	ck_assert(result.understood);
	ck_assert_int_eq(result.allowed, right->allowed);
	ck_assert_uint_eq(result.part_count, right->part_count);
	ck_assert_uint_eq(result.alternatives, right->alternatives);
	ck_assert_uint_eq(result.parts_met, right->parts_met);
	ck_assert_mem_eq(result.nodes_for, right->nodes_for,
			 sizeof(right->nodes_for));
}
END_TEST

START_TEST(what_is_not_understood_allows_every_node)
{
	struct constraint result = constraint_test(not_understood[_i], "z");

	ck_assert(!result.understood);
	ck_assert(result.allowed);
	ck_assert_uint_eq(result.part_count, 0);
}
END_TEST

void add_tests(TCase *tests)
{
	add_table(tests, features_decide, plain);
	add_table(tests, counts_and_alternatives_are_parts, with_parts);
	add_table(tests, what_is_not_understood_allows_every_node,
		  not_understood);
}
