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

/* Lost memory counts unless it is turned off. */
enum avail_live_memory {
	AVAIL_LIVE_BY_DEFAULT,
	AVAIL_LIVE_ON,
	AVAIL_LIVE_OFF
};

struct avail_options {
	enum avail_policy policy; /* of a partition that no token names */
	enum avail_live_memory live_memory;
	bool observe;
	bool no_shortlist;
	bool shortlist; /* even on a series that it was not tested on */
	bool check_shortlist;
	/* In the parsed text. NULL if no token names a partition. */
	const char *by_partition;
};

/* A token cons_avail_memory=POLICY@PARTITION, within the parsed text. */
struct avail_override {
	const char *token; /* not NUL-terminated */
	size_t length;
	const char *name; /* as written: "%72" stands for "r" */
	enum avail_policy policy;
};

/* Every valid token, for an error message. */
extern const char avail_valid_tokens[];

/* Told of one bad token, which is not NUL-terminated. */
typedef void (*avail_bad_token_f)(const char *token, size_t length, void *arg);

/*
 * Read comma-separated parameters, which may be NULL. Letter case is ignored,
 * and the last valid token wins. Tokens without our prefix are Slurm's.
 * An unknown one with it changes nothing and goes to report, if that is set.
 * The result points into parameters.
 */
struct avail_options avail_options_parse(const char *parameters,
					 avail_bad_token_f report, void *arg);

/* A token that names the partition wins over any that names none. */
enum avail_policy avail_options_policy(const struct avail_options *options,
				       const char *partition);

/* Step to the next override, from one that is zeroed. False at the end. */
bool avail_override_next(const struct avail_options *options,
			 struct avail_override *override);

/* Letter case counts here, as it does in Slurm's partition names. */
bool avail_override_names(const struct avail_override *override,
			  const char *partition);

/*
 * Slurm looks for its own options anywhere in SchedulerParameters, so also
 * within a partition's name. Returns one that it would find there, or NULL.
 */
const char *avail_override_clash(const struct avail_override *override);

/* The token, spelt with no clash. free() it. NULL if memory has run out. */
char *avail_override_respell(const struct avail_override *override);

const char *avail_policy_name(enum avail_policy policy);

#endif
