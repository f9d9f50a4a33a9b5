/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cons_avail_* tokens of SchedulerParameters. */

#ifndef AVAIL_OPTIONS_H
#define AVAIL_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

/* The values of cons_avail_memory, and then the way of plain cons_tres. */
enum avail_policy {
	AVAIL_POLICY_REQUESTED,
	AVAIL_POLICY_STRICT,
	AVAIL_POLICY_CAPPED,
	AVAIL_POLICY_CONS_TRES,
	AVAIL_POLICY_COUNT
};

struct avail_options {
	enum avail_policy policy;
	bool observe;
	bool no_shortlist;
};

/* Every valid token, for an error message. */
extern const char avail_valid_tokens[];

/* Told of one bad token, which is not NUL-terminated. */
typedef void (*avail_bad_token_f)(const char *token, size_t length, void *arg);

/*
 * Read comma-separated parameters, which may be NULL. Letter case is ignored,
 * and the last valid token wins. Tokens without our prefix are Slurm's.
 * An unknown one with it changes nothing and goes to report, if that is set.
 */
struct avail_options avail_options_parse(const char *parameters,
					 avail_bad_token_f report, void *arg);

const char *avail_policy_name(enum avail_policy policy);

#endif
