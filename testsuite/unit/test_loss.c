/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading a node's Extra, and the loss that follows from it. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "avail_loss.h"
#include "unit.h"

#define NOW 1798200000
#define USABLE 64337

#define AT(time, rest)                               \
	"{\"savail\":{\"version\":1,\"time\":" #time \
	",\"mem_available_mb\":20000,\"estimated\":false," rest "}}"
#define FRESH(rest) AT(1798200000, rest)
#define LOST(mb) FRESH("\"short\":true,\"lost_mb\":" #mb)

static const struct {
	const char *extra;
	bool found;
	uint64_t lost_mb;
} rows[] = {
	{ LOST(5000), true, 5000 },
	{ LOST(0), true, 0 },
	{ LOST(64337), true, USABLE },
	{ LOST(64338), true, 0 },
	{ " " LOST(5000) "\n", true, 5000 },
	/* A probe that did not measure lost_mb: */
	{ FRESH("\"short\":true"), true, 0 },
	{ FRESH("\"short\":false"), true, 0 },
	{ FRESH("\"short\":\"false\""), true, 0 },
	/* At the limits of age and of skew: */
	{ AT(1798199101, "\"lost_mb\":7"), true, 7 },
	{ AT(1798199100, "\"lost_mb\":7"), true, 0 },
	{ AT(1798200060, "\"lost_mb\":7"), true, 7 },
	{ AT(1798200061, "\"lost_mb\":7"), true, 0 },
	{ AT(9223372036854775806, "\"lost_mb\":7"), true, 0 },
	{ AT(-1, "\"lost_mb\":7"), false, 0 },
	{ LOST(-5000), false, 0 },
	{ LOST(5000.5), false, 0 },
	{ LOST("5000"), false, 0 },
	{ LOST(null), false, 0 },
	{ LOST(99999999999999999999999), false, 0 },
	{ LOST(5000) " and more", false, 0 },
	{ "[" LOST(5000) "]", false, 0 },
	{ "{\"savail\":{\"version\":2,\"time\":1798200000,"
	  "\"mem_available_mb\":1,\"lost_mb\":7}}",
	  false, 0 },
	{ "{\"savail\":7}", false, 0 },
	{ "rack 7", false, 0 },
	{ "null", false, 0 },
	{ "", false, 0 },
	{ NULL, false, 0 },
};

static uint64_t _loss(const char *extra, bool *found)
{
	struct avail_reading reading = { NOW, 1, 1, true, true };

	*found = avail_reading_parse(extra, &reading);
	return avail_loss_mb(&reading, USABLE, NOW);
}

START_TEST(a_reading_gives_its_loss)
{
	bool found;

	ck_assert_uint_eq(_loss(rows[_i].extra, &found), rows[_i].lost_mb);
	ck_assert_int_eq(found, rows[_i].found);
}
END_TEST

START_TEST(a_huge_or_deep_extra_is_no_reading)
{
	static char extra[AVAIL_EXTRA_MAX_BYTES + 2];
	bool found;

	(void) snprintf(extra, sizeof(extra), "%*s", AVAIL_EXTRA_MAX_BYTES,
			LOST(7));
	ck_assert_uint_eq(_loss(extra, &found), 7);
	extra[AVAIL_EXTRA_MAX_BYTES] = ' ';
	ck_assert_uint_eq(_loss(extra, &found), 0);

	memset(extra, '[', AVAIL_EXTRA_MAX_BYTES);
	extra[AVAIL_EXTRA_MAX_BYTES] = '\0';
	ck_assert_uint_eq(_loss(extra, &found), 0);
}
END_TEST

static void _mutate(char *text, size_t size)
{
	static const char likely[] = "{}[]\",:\\-.e0123456789 u";
	size_t length = strlen(text), at = draw(0, length);
	char byte = (char) (draw(0, 3) ? likely[draw(0, sizeof(likely) - 2)] :
					 (char) draw(1, 255));

	if (draw(0, 1) && (at < length))
		memmove(text + at, text + at + 1, length - at);
	if (draw(0, 1) && ((strlen(text) + 2) <= size)) {
		memmove(text + at + 1, text + at, strlen(text + at) + 1);
		text[at] = byte;
	}
}

/* In a block of its exact size, so that the sanitizers see any overrun. */
static void _damaged_trial(void)
{
	char text[256] = LOST(5000), figure[32], *exact;
	uint64_t mb;
	bool found;

	for (uint32_t edits = draw(1, 6); edits; edits--)
		_mutate(text, sizeof(text));
	exact = strdup(text);
	mb = _loss(exact, &found);
	free(exact);

	/* A loss is the figure in the text. */
	(void) snprintf(figure, sizeof(figure), "%" PRIu64, mb);
	require((mb <= USABLE) && (found || !mb));
	require(!mb || strstr(text, figure));
}

START_TEST(a_damaged_reading_invents_no_loss)
{
	for_many_seeds(_damaged_trial);
}
END_TEST

START_TEST(a_reading_that_is_cut_short_is_none)
{
	char text[] = LOST(5000);
	bool found;

	for (size_t length = strlen(text); length--;) {
		text[length] = '\0';
		ck_assert_uint_eq(_loss(text, &found), 0);
		ck_assert(!found);
	}
}
END_TEST

void add_tests(TCase *tests)
{
	add_table(tests, a_reading_gives_its_loss, rows);
	tcase_add_test(tests, a_huge_or_deep_extra_is_no_reading);
	tcase_add_test(tests, a_damaged_reading_invents_no_loss);
	tcase_add_test(tests, a_reading_that_is_cut_short_is_none);
}
