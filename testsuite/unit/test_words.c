/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finding a name in a comma-separated list. */

#include "unit.h"
#include "words.h"

static const struct {
	const char *list, *word;
	bool found;
} cases[] = {
	{ "a", "a", true },	    { "ab,cd,ef", "ab", true },
	{ "ab,cd,ef", "ef", true }, { ",,ab,", "ab", true },
	{ "abc,b", "ab", false },   { "ab", "abc", false },
	{ "ab", "AB", false },	    { "a,b", "a,b", false },
	{ "", "", false },	    { NULL, "a", false },
	{ "a", NULL, false },
};

START_TEST(only_a_whole_word_is_found)
{
	ck_assert_int_eq(words_have(cases[_i].list, cases[_i].word),
			 cases[_i].found);
}
END_TEST

START_TEST(a_word_may_be_part_of_a_longer_text)
{
	ck_assert(words_have_n("fast,big", "big&fast", 3));
	ck_assert(!words_have_n("fast,big", "big&fast", 2));
}
END_TEST

void add_tests(TCase *tests)
{
	add_table(tests, only_a_whole_word_is_found, cases);
	tcase_add_test(tests, a_word_may_be_part_of_a_longer_text);
}
