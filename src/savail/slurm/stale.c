/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a micro upgrade of Slurm has left in need of a rebuild. */

#include "slurm/stale.h"

#include "src/common/proc_args.h"
#include "util/exit_status.h"

/* NULL if running is our version, with or without a suffix such as "-2". */
static char *_compare(const char *subject, const char *running)
{
	char *built = xstrdup_printf(RELEASE_FORMAT,
				     RELEASE_PARTS(SLURM_VERSION_NUMBER));
	int length = (int) strspn(running, "0123456789.");
	char *clause = NULL;

	if ((strncmp(built, running, length) != 0) || built[length])
		clause = xstrdup_printf("%sbuilt for Slurm %s, not %.*s",
					subject, built, length, running);
	xfree(built);
	return clause;
}

/* The library tells its micro release only by printing "slurm 24.11.4". */
static const char *_library_version(void)
{
	static char banner[128];
	FILE *real = stdout, *memory;

	if (!(memory = fmemopen(banner, sizeof(banner) - 1, "w")))
		die("out of memory");
	stdout = memory;
	print_slurm_version();
	stdout = real;
	(void) fclose(memory);
	return banner + strcspn(banner, "0123456789");
}

const char *stale_savail(void)
{
	static char *clause;

	if (!clause)
		clause = _compare("savail was ", _library_version());
	return clause;
}

static int _is_forwarding_pair(void *pair, void *unused)
{
	(void) unused;
	return !xstrcmp(((config_key_pair_t *) pair)->name,
			RELEASE_FORWARDING_KEY);
}

const char *stale_plugin(const slurm_conf_t *config)
{
	static char *inferred;
	const config_key_pair_t *pair = NULL;

	/* A configuration from a file has no version. */
	if (!config->version || !xstrstr(config->select_type, "avail"))
		return NULL;
	if (!COMPAT_SELECT_SHOWS_CONFIG) {
		/* The plugin is built and installed together with savail. */
		if (!inferred)
			inferred = _compare("probably, like this savail, ",
					    config->version);
		return inferred;
	}
	if (config->select_conf_key_pairs)
		pair = list_find_first(config->select_conf_key_pairs,
				       _is_forwarding_pair, NULL);
	return pair ? pair->value : NULL;
}

const char *savail_series(void)
{
	static char release[sizeof("255.255")];

	(void) snprintf(release, sizeof(release), "%d.%02d",
			SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER),
			SLURM_VERSION_MINOR(SLURM_VERSION_NUMBER));
	return release;
}
