/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Arithmetic saturates instead of wrapping. */

#include "avail_math.h"
#include "unit.h"

#define TOP UINT64_MAX
#define BIT(n) (UINT64_C(1) << (n))

static const struct {
	uint64_t (*operation)(uint64_t a, uint64_t b);
	uint64_t a, b, result;
} sums[] = {
	{ avail_add, 2, 3, 5 },
	{ avail_add, TOP - 2, 1, TOP - 1 },
	{ avail_add, TOP, 1, TOP },
	{ avail_sub, 5, 3, 2 },
	{ avail_sub, 3, 5, 0 },
	{ avail_sub, 0, TOP, 0 },
	{ avail_mul, 6, 7, 42 },
	{ avail_mul, TOP, 0, 0 },
	{ avail_mul, BIT(32), BIT(31), BIT(63) },
	{ avail_mul, BIT(32), BIT(32), TOP },
	{ avail_div, 7, 2, 3 },
	{ avail_div, 7, 0, TOP },
	{ avail_div, 0, 0, TOP },
	{ avail_min, 1, TOP, 1 },
	{ avail_min, TOP, 1, 1 },
	{ avail_max, 1, TOP, TOP },
	{ avail_max, TOP, 1, TOP },
};

START_TEST(worked_sums)
{
	ck_assert_uint_eq(sums[_i].operation(sums[_i].a, sums[_i].b),
			  sums[_i].result);
}
END_TEST

static uint64_t _draw_any_size(void)
{
	uint64_t high = draw(0, UINT32_MAX);
	uint64_t bits = (high << 32) | draw(0, UINT32_MAX);

	return bits >> draw(0, 63);
}

static void _try_exact_or_saturated(void)
{
	uint64_t a = _draw_any_size(), b = _draw_any_size();

	require(avail_add(a, b) == ((a > (TOP - b)) ? TOP : (a + b)));
	require(avail_mul(a, b) == ((b && (a > (TOP / b))) ? TOP : (a * b)));
	require((avail_sub(a, b) + avail_min(a, b)) == a);
}

START_TEST(exact_or_saturated)
{
	for_many_seeds(_try_exact_or_saturated);
}
END_TEST

void add_tests(TCase *tests)
{
	add_table(tests, worked_sums, sums);
	tcase_add_test(tests, exact_or_saturated);
}
