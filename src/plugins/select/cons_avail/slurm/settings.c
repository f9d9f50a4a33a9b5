/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Our options in SchedulerParameters. */

#include <stdlib.h>

#include "slurm/compat.h"
#include "slurm/settings.h"

struct avail_options settings;
bool settings_pack_serial_at_end;

/* Slurm also "reconfigures" for each change to a partition or a debug flag. */
static char *last_read;
static char *last_unmatched;
static char *last_announced;

static void _report(const char *token, size_t length, void *unused)
{
	(void) unused;
	error("%s: ignoring \"%.*s\" in SchedulerParameters. Valid tokens are: %s",
	      plugin_type, (int) length, token, avail_valid_tokens);
}

static void _report_clashes(void)
{
	struct avail_override override = { 0 };

	while (avail_override_next(&settings, &override)) {
		const char *option = avail_override_clash(&override);
		char *respelt;

		if (!option || !(respelt = avail_override_respell(&override)))
			continue;
		error("%s: \"%.*s\" in SchedulerParameters also turns on Slurm's own option %s. Write it as %s",
		      plugin_type, (int) override.length, override.token,
		      option, respelt);
		free(respelt);
	}
}

static int _is_named(void *x, void *override)
{
	const part_record_t *part = x;

	return avail_override_names(override, part->name);
}

static void _report_unmatched(void)
{
	struct avail_override override = { 0 };
	char *tokens = NULL;

	while (avail_override_next(&settings, &override))
		if (!list_find_first(part_list, _is_named, &override))
			xstrfmtcat(tokens, "%s%.*s", tokens ? "," : "",
				   (int) override.length, override.token);
	if (tokens && xstrcmp(tokens, last_unmatched))
		error("%s: \"%s\" in SchedulerParameters names no partition that exists",
		      plugin_type, tokens);
	xfree(last_unmatched);
	last_unmatched = tokens;
}

static void _parse(void)
{
	xfree(last_read);
	last_read = xstrdup(slurm_conf.sched_params);

	settings = avail_options_parse(last_read, _report, NULL);
	if (xstrcasestr(last_read, "pack_serial_at_end"))
		settings_pack_serial_at_end = true;
	_report_clashes();
}

/* Log the mode, so that an administrator can tell observing from enforcing. */
static void _announce(void)
{
	struct avail_override override = { 0 };
	char *line =
		xstrdup_printf("%s; memory policy %s",
			       settings.observe ? "observing" : "enforcing",
			       avail_policy_name(settings.policy));

	while (avail_override_next(&settings, &override))
		xstrfmtcat(line, ", %s in %.*s",
			   avail_policy_name(override.policy),
			   (int) (override.token + override.length -
				  override.name),
			   override.name);
	xstrfmtcat(line, "; lost memory %s",
		   settings_count_losses() ? "counts" : "is ignored");
	if (xstrcmp(line, last_announced))
		info("version " PACKAGE_VERSION " is %s", line);
	xfree(last_announced);
	last_announced = line;
}

extern void settings_read(void)
{
	if (xstrcmp(last_read, slurm_conf.sched_params))
		_parse();
	_report_unmatched();
	_announce();
}

extern bool settings_count_losses(void)
{
	return settings.live_memory != AVAIL_LIVE_OFF;
}

extern bool settings_log_shortlists(void)
{
	return settings.check_shortlist ||
	       (slurm_conf.debug_flags & DEBUG_FLAG_SELECT_TYPE);
}

extern void settings_free(void)
{
	xfree(last_read);
	xfree(last_unmatched);
	xfree(last_announced);
	settings = avail_options_parse(NULL, NULL, NULL);
}
