/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The version that we show to Slurm's loader. */

#include <dlfcn.h>

#include "slurm/version.h"

/*
 * Protected visibility makes us write to our own copy, and no other plugin's.
 */
__attribute__((visibility("protected"))) uint32_t plugin_version =
	SLURM_VERSION_NUMBER;

/* The loader reads plugin_version after dlopen(), and before init(). */
__attribute__((constructor)) static void _adopt_running_version(void)
{
	const char *symbol = "plugin_version";
	void *running = NULL;
	/* It accepts only a cons_tres of the running version. */
	plugin_handle_t handle =
		plugin_load_and_link("select/cons_tres", 1, &symbol, &running);

	if (handle == PLUGIN_INVALID_HANDLE)
		return;
	if (RELEASE_SERIES(*(uint32_t *) running) ==
	    RELEASE_SERIES(SLURM_VERSION_NUMBER))
		plugin_version = *(uint32_t *) running;
	/* plugin_unload() would call fini(), though Slurm may be using it. */
	dlclose(handle);
}

extern bool version_is_stale(void)
{
	return plugin_version != SLURM_VERSION_NUMBER;
}

extern char *version_describe(void)
{
	return xstrdup_printf("built for Slurm " RELEASE_FORMAT
			      ", not " RELEASE_FORMAT,
			      RELEASE_PARTS(SLURM_VERSION_NUMBER),
			      RELEASE_PARTS(plugin_version));
}
