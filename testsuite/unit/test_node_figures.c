/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Figures are written as Slurm writes them, and read back the same. */

#include <stdlib.h>

#include "node_figures.h"
#include "unit.h"

static const struct {
	const char *text;
	size_t count;
	uint64_t figures[4];
} lists[] = {
	{ "", 0, { 0 } },
	{ "2400", 1, { 2400 } },
	{ "2000,1000(x3)", 4, { 2000, 1000, 1000, 1000 } },
	{ "0(x2),7,0", 4, { 0, 0, 7, 0 } },
	{ "18446744073709551615", 1, { UINT64_MAX } },
};

START_TEST(figures_go_there_and_back)
{
	char *text = node_figures_format(lists[_i].figures, lists[_i].count);
	struct node_figures reader = { .text = text };

	ck_assert_str_eq(text, lists[_i].text);
	for (size_t i = 0; i < lists[_i].count; i++) {
		ck_assert(node_figures_next(&reader));
		ck_assert_uint_eq(reader.figure, lists[_i].figures[i]);
	}
	ck_assert(!node_figures_next(&reader));
	free(text);
}
END_TEST

static const char *const mistakes[] = { NULL, "-1", "x", ",1", "5(x0)", "5(x" };

START_TEST(a_mistake_gives_no_figure)
{
	struct node_figures reader = { .text = mistakes[_i] };

	ck_assert(!node_figures_next(&reader));
}
END_TEST

void add_tests(TCase *tests)
{
	add_table(tests, figures_go_there_and_back, lists);
	add_table(tests, a_mistake_gives_no_figure, mistakes);
}
