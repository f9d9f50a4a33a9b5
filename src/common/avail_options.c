/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cons_avail_* tokens of SchedulerParameters. */

#include <string.h>
#include <strings.h>

#include "avail_options.h"

#define PREFIX "cons_avail"
#define MEMORY PREFIX "_memory="
#define OBSERVE PREFIX "_observe"
#define NO_SHORTLIST PREFIX "_no_shortlist"

const char avail_valid_tokens[] = MEMORY "requested, " MEMORY "strict, " MEMORY
					 "capped, " OBSERVE ", " NO_SHORTLIST;

static const char *const policy_tokens[AVAIL_POLICY_CONS_TRES] = {
	[AVAIL_POLICY_REQUESTED] = MEMORY "requested",
	[AVAIL_POLICY_STRICT] = MEMORY "strict",
	[AVAIL_POLICY_CAPPED] = MEMORY "capped",
};

const char *avail_policy_name(enum avail_policy policy)
{
	if (policy == AVAIL_POLICY_CONS_TRES)
		return "cons_tres";
	return policy_tokens[policy] + strlen(MEMORY);
}

static bool _is(const char *token, size_t length, const char *name)
{
	return (length == strlen(name)) && !strncasecmp(token, name, length);
}

static bool _apply(struct avail_options *options, const char *token,
		   size_t length)
{
	for (int policy = 0; policy < AVAIL_POLICY_CONS_TRES; policy++) {
		if (_is(token, length, policy_tokens[policy])) {
			options->policy = policy;
			return true;
		}
	}

	if (_is(token, length, OBSERVE))
		options->observe = true;
	else if (_is(token, length, NO_SHORTLIST))
		options->no_shortlist = true;
	else
		return false;
	return true;
}

struct avail_options avail_options_parse(const char *parameters,
					 avail_bad_token_f report, void *arg)
{
	static const char separators[] = ", \t";
	struct avail_options options = { .policy = AVAIL_POLICY_REQUESTED };
	const char *token = parameters ? parameters : "";

	while (*(token += strspn(token, separators))) {
		size_t length = strcspn(token, separators);

		if (!strncasecmp(token, PREFIX, strlen(PREFIX)) &&
		    !_apply(&options, token, length) && report)
			report(token, length, arg);
		token += length;
	}
	return options;
}
