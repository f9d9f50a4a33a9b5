/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The words that savail why and savail fit have for what a node lacks. */

#include "diagnosis/shortage.h"
#include "unit.h"
#include "util/compat.h"

static const struct {
	struct shortage shortage;
	const char *words;
} rows[] = {
	{ { "n1", "MB", .needed = 2000, .usable = 3800, .allocated = 3000 },
	  "it needs 2000 MB on n1, which has 800 MB unallocated" },
	{ { "n1", "MB", .needed = 2000, .usable = 2500, .allocated = 3000,
	    .lost_mb = 1300 },
	  "it needs 2000 MB on n1, which has 0 MB unallocated and has lost 1300 MB" },
	{ { "n1", "MB", .needed = 900, .usable = 800, .allocated = 50,
	    .lasting = true, .bound = "under MaxMemPerNode", .lost_mb = 7 },
	  "it needs 900 MB on n1, which has 800 MB at most under MaxMemPerNode" },
	{ { "n1", "CPU", .needed = 1, .usable = 4, .allocated = 4 },
	  "it needs 1 CPU on n1, which has 0 unallocated" },
	{ { "n1", "GPU", "t4", .needed = 3, .usable = 2, .lasting = true },
	  "it needs 3 GPUs of type t4 on n1, which has 2 at most" },
	{ { "n1", "nic", "", .needed = 2, .usable = 2, .allocated = 1 },
	  "it needs 2 nic on n1, which has 1 unallocated" },
	{ { "n1", "socket", .needed = 2, .usable = 2, .allocated = 1,
	    .cores_on_each = 3 },
	  "it needs 2 sockets with 3 free cores on n1, which has 1 now" },
};

START_TEST(a_shortage_has_its_figures)
{
	char *words = shortage_words(&rows[_i].shortage);

	ck_assert_str_eq(words, rows[_i].words);
	xfree(words);
}
END_TEST

void add_tests(TCase *tests)
{
	add_table(tests, a_shortage_has_its_figures, rows);
}
