/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Our options in SchedulerParameters. */

#include "slurm/compat.h"
#include "slurm/settings.h"

struct avail_options settings;
bool settings_pack_serial_at_end;

/* Slurm also "reconfigures" for each change to a partition or a debug flag. */
static char *last_read;

static void _report(const char *token, size_t length, void *unused)
{
	(void) unused;
	error("%s: ignoring \"%.*s\" in SchedulerParameters. Valid tokens are: %s",
	      plugin_type, (int) length, token, avail_valid_tokens);
}

extern void settings_read(void)
{
	if (!xstrcmp(last_read, slurm_conf.sched_params))
		return;
	xfree(last_read);
	last_read = xstrdup(slurm_conf.sched_params);

	settings = avail_options_parse(last_read, _report, NULL);
	if (xstrcasestr(last_read, "pack_serial_at_end"))
		settings_pack_serial_at_end = true;
	verbose("memory policy is %s", avail_policy_name(settings.policy));
}

extern void settings_free(void)
{
	xfree(last_read);
	settings = avail_options_parse(NULL, NULL, NULL);
}
