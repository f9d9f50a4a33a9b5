/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Holdings added up, for each user and for all. */

#ifndef SAVAIL_TOTALS_H
#define SAVAIL_TOTALS_H

#include "model/holdings.h"

enum change {
	CHANGE_LESS,
	CHANGE_SAME,
	CHANGE_MORE,
	CHANGE_NO_FIT, /* whether or not it fits as things are */
	CHANGE_COUNT
};

/* A job that does not fit adds no memory. */
struct total {
	uint32_t uid;
	char *user; /* the uid, if that has no name */
	uint64_t jobs;
	struct holdings sum;
	uint64_t changes[AVAIL_POLICY_COUNT][CHANGE_COUNT];
};

struct totals {
	struct total all;
	struct total **users; /* sorted by uid */
	uint32_t count;
	bool stops_fitting; /* a job fits now, and not under a policy of ours */
};

enum change totals_change(const struct holdings *holdings,
			  enum avail_policy policy);

/* The uid, if that has no name. xfree() the result. */
char *totals_user_name(uint32_t uid);

/* Count each task of an array. Returns the user's total. */
const struct total *totals_add(struct totals *totals, const job_info_t *job,
			       const struct holdings *holdings);

#endif
