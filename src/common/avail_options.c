/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cons_avail_* tokens of SchedulerParameters. */

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "avail_options.h"

#define PREFIX "cons_avail"
#define MEMORY PREFIX "_memory="
#define OBSERVE PREFIX "_observe"
#define LIVE_MEMORY PREFIX "_live_memory"
#define SHORTLIST PREFIX "_shortlist"
#define CHECK_SHORTLIST PREFIX "_check_shortlist"
#define NO_SHORTLIST PREFIX "_no_shortlist"

#define SEPARATORS ", \t"
#define ESCAPE_LENGTH 3 /* of "%72" */

const char avail_valid_tokens[] = MEMORY
	"requested, " MEMORY "strict, " MEMORY "capped, " MEMORY
	"capped@PARTITION (or another policy), " LIVE_MEMORY "=on, " LIVE_MEMORY
	"=off, " OBSERVE ", " NO_SHORTLIST ", " SHORTLIST ", " CHECK_SHORTLIST;

/* What Slurm 22.05 to 26.05 look for, of the options that take no value. */
static const char *const slurm_options[] = {
	"allow_zero_lic",
	"assoc_limit_stop",
	"bf_allow_magnetic_slot",
	"bf_busy_nodes",
	"bf_continue",
	"bf_hetjob_immediate",
	"bf_licenses",
	"bf_one_resv_per_job",
	"bf_running_job_reserve",
	"bf_topopt_enable",
	"defer_batch",
	"defer",
	"disable_hetero_steps",
	"disable_hetjob_steps",
	"disable_job_shrink",
	"enable_job_state_cache",
	"enable_user_top",
	"extra_constraints",
	"ignore_constraint_validation",
	"ignore_numa",
	"ignore_prefer_validation",
	"job_level",
	"job_no_level",
	"no_backup_scheduling",
	"no_env_cache",
	"nohold_on_prolog_fail",
	"pack_serial_at_end",
	"permit_job_expansion",
	"preempt_strict_order",
	"preempt_youngest_first",
	"reduce_completing_frag",
	"requeue_on_resume_failure",
	"requeue_setup_env_fail",
	"salloc_wait_nodes",
	"sbatch_wait_nodes",
	"spec_cores_first",
	"time_min_as_soft_limit",
	"whole_hetjob",
	"whole_pack",
};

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

static bool _read_policy(const char *token, size_t length,
			 enum avail_policy *policy)
{
	for (int each = 0; each < AVAIL_POLICY_CONS_TRES; each++) {
		if (_is(token, length, policy_tokens[each])) {
			*policy = each;
			return true;
		}
	}
	return false;
}

/*
 * A name may not contain "=", as Slurm could then find one of its own options
 * in it, with a value.
 */
static bool _read_override(const char *token, size_t length,
			   struct avail_override *override)
{
	const char *at = memchr(token, '@', length), *end = token + length;
	enum avail_policy policy;

	if (!at || ((at + 1) == end) || memchr(at, '=', end - at) ||
	    !_read_policy(token, at - token, &policy))
		return false;
	*override = (struct avail_override){ token, length, at + 1, policy };
	return true;
}

static bool _apply(struct avail_options *options, const char *token,
		   size_t length)
{
	struct avail_override override;

	if (_is(token, length, OBSERVE))
		options->observe = true;
	else if (_is(token, length, LIVE_MEMORY) ||
		 _is(token, length, LIVE_MEMORY "=on"))
		options->live_memory = AVAIL_LIVE_ON;
	else if (_is(token, length, LIVE_MEMORY "=off"))
		options->live_memory = AVAIL_LIVE_OFF;
	else if (_is(token, length, NO_SHORTLIST))
		options->no_shortlist = true;
	else if (_is(token, length, SHORTLIST))
		options->shortlist = true;
	else if (_is(token, length, CHECK_SHORTLIST))
		options->check_shortlist = true;
	else if (!_read_override(token, length, &override))
		return _read_policy(token, length, &options->policy);
	else if (!options->by_partition)
		options->by_partition = token;
	return true;
}

struct avail_options avail_options_parse(const char *parameters,
					 avail_bad_token_f report, void *arg)
{
	struct avail_options options = { .policy = AVAIL_POLICY_REQUESTED };
	const char *token = parameters ? parameters : "";

	while (*(token += strspn(token, SEPARATORS))) {
		size_t length = strcspn(token, SEPARATORS);

		if (!strncasecmp(token, PREFIX, strlen(PREFIX)) &&
		    !_apply(&options, token, length) && report)
			report(token, length, arg);
		token += length;
	}
	return options;
}

enum avail_policy avail_options_policy(const struct avail_options *options,
				       const char *partition)
{
	enum avail_policy policy = options->policy;
	struct avail_override override = { 0 };

	while (avail_override_next(options, &override))
		if (avail_override_names(&override, partition))
			policy = override.policy;
	return policy;
}

static const char *_end(const struct avail_override *override)
{
	return override->token + override->length;
}

bool avail_override_next(const struct avail_options *options,
			 struct avail_override *override)
{
	const char *token =
		override->token ? _end(override) : options->by_partition;

	while (token && *(token += strspn(token, SEPARATORS))) {
		size_t length = strcspn(token, SEPARATORS);

		if (_read_override(token, length, override))
			return true;
		token += length;
	}
	return false;
}

/* The character that starts the text, which is moved past it. */
static char _decode(const char **text)
{
	const char *at = *text;

	if ((at[0] != '%') || !isxdigit((unsigned char) at[1]) ||
	    !isxdigit((unsigned char) at[2]))
		return *(*text)++;
	*text += ESCAPE_LENGTH;
	return (char) strtol((char[]){ at[1], at[2], '\0' }, NULL, 16);
}

bool avail_override_names(const struct avail_override *override,
			  const char *partition)
{
	const char *name = override->name;

	while (name < _end(override))
		if (!*partition || (_decode(&name) != *partition++))
			return false;
	return !*partition;
}

static const char *_slurm_option_at(const char *text)
{
	for (size_t i = 0; i < sizeof(slurm_options) / sizeof(*slurm_options);
	     i++)
		if (!strncasecmp(text, slurm_options[i],
				 strlen(slurm_options[i])))
			return slurm_options[i];
	return NULL;
}

const char *avail_override_clash(const struct avail_override *override)
{
	const char *option = NULL;

	for (const char *at = override->name; !option && (at < _end(override));
	     at++)
		option = _slurm_option_at(at);
	return option;
}

/*
 * Write each "r" or "_" of the name as %XX. Each of Slurm's options has one of
 * the two, and no such code does, so Slurm then finds none.
 */
char *avail_override_respell(const struct avail_override *override)
{
	char *text = calloc(override->length + 1, ESCAPE_LENGTH), *end = text;

	for (const char *at = override->token; text && (at < _end(override));
	     at++) {
		if ((at >= override->name) && strchr("Rr_", *at))
			end += snprintf(end, ESCAPE_LENGTH + 1, "%%%02X", *at);
		else
			*end++ = *at;
	}
	return text;
}
