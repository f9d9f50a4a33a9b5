/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Arithmetic that saturates, so that a huge request never looks small. */

#ifndef AVAIL_MATH_H
#define AVAIL_MATH_H

#include <stdint.h>

static inline uint64_t avail_add(uint64_t a, uint64_t b)
{
	uint64_t sum;

	return __builtin_add_overflow(a, b, &sum) ? UINT64_MAX : sum;
}

static inline uint64_t avail_sub(uint64_t a, uint64_t b)
{
	return (a > b) ? (a - b) : 0;
}

static inline uint64_t avail_mul(uint64_t a, uint64_t b)
{
	uint64_t product;

	return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

/* How many times b goes into a: without end if b is zero. */
static inline uint64_t avail_div(uint64_t a, uint64_t b)
{
	return b ? (a / b) : UINT64_MAX;
}

/* How many times b it takes to make up a. b is not zero. */
static inline uint64_t avail_div_up(uint64_t a, uint64_t b)
{
	return (a / b) + ((a % b) != 0);
}

static inline uint64_t avail_min(uint64_t a, uint64_t b)
{
	return (a < b) ? a : b;
}

static inline uint64_t avail_max(uint64_t a, uint64_t b)
{
	return (a > b) ? a : b;
}

/* The value, but no more than the limit. A limit of zero is none. */
static inline uint64_t avail_limited(uint64_t value, uint64_t limit)
{
	return limit ? avail_min(value, limit) : value;
}

#endif
