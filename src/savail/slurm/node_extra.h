/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A probe's reading, as published in the node's Extra beside what else is
 * there:
 *
 *   {"savail":{"version":1,"time":1798200000,"mem_available_mb":40000,
 *              "estimated":false,"short":true}}
 */

#ifndef SAVAIL_READING_H
#define SAVAIL_READING_H

#include <stdbool.h>
#include <stdint.h>

struct reading {
	uint64_t time; /* seconds since the epoch */
	uint64_t available_mb;
	bool estimated;
	bool is_short; /* the node was idle, and lacked usable memory */
};

/* Whether extra, which may be NULL, holds a reading in this format. */
bool reading_from_extra(const char *extra, struct reading *reading);

/*
 * extra with the reading merged in; xfree() it. If that would lose something
 * of extra, return NULL and set *obstacle to what it is, as in "is not JSON".
 */
char *reading_into_extra(const char *extra, const struct reading *reading,
			 const char **obstacle);

#endif
