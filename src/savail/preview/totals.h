/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Forecasts added up, for each user and for all. */

#ifndef SAVAIL_TALLY_H
#define SAVAIL_TALLY_H

#include "fit/forecast.h"

enum change {
	CHANGE_LESS,
	CHANGE_SAME,
	CHANGE_MORE,
	CHANGE_NO_FIT, /* it fits as things are, and would not */
	CHANGE_COUNT
};

/* A job that does not fit adds no memory. */
struct tally {
	uint32_t uid;
	char *user; /* the uid, if that has no name */
	uint64_t jobs;
	struct forecast sum;
	uint64_t changes[REGIME_COUNT][CHANGE_COUNT];
};

struct tallies {
	struct tally all;
	struct tally **users; /* sorted by uid */
	uint32_t count;
};

enum change tally_change(const struct forecast *forecast, enum regime regime);

/* Count each task of an array. Returns the user's tally. */
const struct tally *tallies_add(struct tallies *tallies, const job_info_t *job,
				const struct forecast *forecast);

#endif
