/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Run a program's tests, and give its properties seeded numbers. */

#include <errno.h>
#include <stdlib.h>

#include "unit.h"

#define TRIALS 20000
#define TIMEOUT_SECONDS 60

static unsigned short seed, state[3];

void for_many_seeds(void (*trial)(void))
{
	for (seed = 0; seed < TRIALS; seed++) {
		state[0] = state[1] = state[2] = seed;
		trial();
	}
}

uint32_t draw(uint32_t low, uint32_t high)
{
	return low + (uint32_t) (erand48(state) * (high - low + 1.0));
}

void fail_trial(const char *condition, int line)
{
	ck_abort_msg("line %d, seed %u: %s", line, seed, condition);
}

int main(void)
{
	Suite *suite = suite_create(program_invocation_short_name);
	TCase *tests = tcase_create("unit");
	SRunner *runner = srunner_create(suite);
	int failed;

	tcase_set_timeout(tests, TIMEOUT_SECONDS);
	add_tests(tests);
	suite_add_tcase(suite, tests);

	srunner_run_all(runner, CK_ENV);
	failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
