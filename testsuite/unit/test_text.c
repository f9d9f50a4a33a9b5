/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Making users' text safe for a terminal. */

#include <stdlib.h>

#include "unit.h"
#include "util/text.h"

static const struct {
	const char *text, *shown;
} cases[] = {
	{ "", "" },
	{ "a \"b\" \\ %n ~", "a \"b\" \\ %n ~" },
	{ "\u00e9\u20ac\U0010FFFF", "\u00e9\u20ac\U0010FFFF" },
	{ "\033[2J\t\n\x7f", "\\x1b[2J\\x09\\x0a\\x7f" },
	{ "\xc2\x9b", "\\xc2\\x9b" }, /* a C1 control */
	{ "\xe2\x80\xa8", "\\xe2\\x80\\xa8" }, /* breaks a line */
	{ "\xe2\x81\xa9", "\\xe2\\x81\\xa9" }, /* reorders one */
	{ "caf\xe9!", "caf\\xe9!" }, /* Latin-1 */
	{ "\xc0\xaf", "\\xc0\\xaf" }, /* too long a form */
	{ "\xed\xa0\x80", "\\xed\\xa0\\x80" }, /* a surrogate */
	{ "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80" }, /* beyond Unicode */
	{ "\xf8\x88\x80\x80\x80", "\\xf8\\x88\\x80\\x80\\x80" },
	{ "\xe2\x82", "\\xe2\\x82" }, /* cut short */
	{ "\xe2\u00e9", "\\xe2\u00e9" },
};

START_TEST(only_printable_utf8_is_kept)
{
	char *shown = text_escape(xstrdup(cases[_i].text));

	ck_assert_str_eq(shown, cases[_i].shown);
	xfree(shown);
}
END_TEST

START_TEST(the_locale_is_left_as_it_was)
{
	wchar_t code;

	ck_assert_uint_eq(text_decode("\u20ac!", &code), 3);
	ck_assert_int_eq(code, 0x20ac);
	ck_assert_uint_eq(MB_CUR_MAX, 1);
}
END_TEST

void add_tests(TCase *tests)
{
	add_table(tests, only_printable_utf8_is_kept, cases);
	tcase_add_test(tests, the_locale_is_left_as_it_was);
}
