/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The site's own select/cons_tres, which does the real work. */

#include "slurm/cons_tres.h"

#define AS_SYMBOL(type, name, parameters, arguments, failure) "select_p_" #name,

cons_tres_t cons_tres;

static plugin_handle_t handle = PLUGIN_INVALID_HANDLE;

extern bool cons_tres_load(void)
{
	/* In the order of the members of cons_tres_t. */
	static const char *symbols[] = { "select_node_usage",
					 "select_part_record",
					 ALL_ENTRY_POINTS(AS_SYMBOL) };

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

static bool _in_row(const part_row_data_t *row, const job_record_t *job)
{
	for (uint32_t i = 0; i < row->num_jobs; i++)
		if (row->job_list[i] == job->job_resrcs)
			return true;
	return false;
}

extern bool cons_tres_has_cores_allocated(const job_record_t *job)
{
	for (part_res_record_t *part = *cons_tres.partitions; part;
	     part = part->next)
		for (uint16_t i = 0; part->row && (i < part->num_rows); i++)
			if (_in_row(&part->row[i], job))
				return true;
	return false;
}
