/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The site's own select/cons_tres, which does the real work. */

#include "cons_tres.h"

#define AS_SYMBOL(type, name, parameters, arguments, failure) "select_p_" #name,

cons_tres_t cons_tres;

static plugin_handle_t handle = PLUGIN_INVALID_HANDLE;

extern bool cons_tres_load(void)
{
	/* In the order of the members of cons_tres_t. */
	static const char *symbols[] = { ALL_ENTRY_POINTS(
		AS_SYMBOL) "select_node_usage" };

	/*
	 * Slurm's loader walks PluginDir, checks the version and calls init().
	 * It binds locally, so cons_tres keeps seeing its own plugin_id.
	 */
	if (handle == PLUGIN_INVALID_HANDLE)
		handle = plugin_load_and_link("select/cons_tres",
					      ARRAY_SIZE(symbols), symbols,
					      (void **) &cons_tres);
	return handle != PLUGIN_INVALID_HANDLE;
}

extern void cons_tres_unload(void)
{
	if (handle == PLUGIN_INVALID_HANDLE)
		return;
	plugin_unload(handle);
	handle = PLUGIN_INVALID_HANDLE;
	cons_tres = (cons_tres_t){ 0 };
}
