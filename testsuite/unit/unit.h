/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What every unit test program shares. */

#ifndef UNIT_H
#define UNIT_H

#include <check.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Run a test once for each row of a table, with the row's index in _i. */
#define add_table(tests, test, rows) \
	tcase_add_loop_test(tests, test, 0, COUNT(rows))

/* As ck_assert(), which is too slow for a property: it logs each success. */
#define require(condition) \
	((condition) ? (void) 0 : fail_trial(#condition, __LINE__))

/* Each program defines this. */
void add_tests(TCase *tests);

/* Call trial() many times. Trial N draws the same numbers in every run. */
void for_many_seeds(void (*trial)(void));

/* A number from low to high, both included. */
uint32_t draw(uint32_t low, uint32_t high);

void fail_trial(const char *condition, int line);

#endif
