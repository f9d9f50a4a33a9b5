/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * select/cons_avail: cons_tres, with memory and exclusivity put right.
 * This file has the entry points where we step in; it only dispatches.
 *
 * slurmctld holds its job or its node write lock around each of them, and at
 * least reads the other, so nothing here needs a lock of its own. Other
 * programs only reach init(), fini(), get_info_from_plugin(), jobinfo_pack()
 * and, in a slurmstepd that manages steps, step_start().
 */

#include "exclusive/exclusivity.h"
#include "exclusive/gang.h"
#include "fastpath/repeat.h"
#include "memory/max_mem.h"
#include "memory/steps.h"
#include "observe.h"
#include "promises.h"
#include "slurm/abi.h"
#include "slurm/cons_tres.h"
#include "slurm/nodes.h"
#include "slurm/readings.h"
#include "slurm/record_check.h"
#include "slurm/saved_state.h"
#include "slurm/settings.h"
#include "slurm/version.h"
#include "started.h"

const char plugin_name[] = "cons_tres with exact memory and exclusivity";
const char plugin_type[] = "select/cons_avail";
const uint32_t plugin_id = CONS_AVAIL_PLUGIN_ID;
/* plugin_version is in slurm/version.c. */

/* The same file may be installed under a name that has "cons_tres" in it. */
static bool _configured(void)
{
	return !xstrcmp(slurm_conf.select_type, plugin_type) ||
	       !xstrcmp(slurm_conf.select_type, "select/cons_tres_avail");
}

extern int init(void)
{
	/* Up to 24.11 we are loaded under any SelectType: keep quiet. */
	if (cons_tres_load() || version_is_stale() || !_configured())
		return SLURM_SUCCESS;

	error("%s needs select_cons_tres.so, and none in PluginDir=%s can be loaded. Install this Slurm's own plugins, or add their folder to PluginDir.",
	      plugin_type, slurm_conf.plugindir);
	return SLURM_ERROR;
}

extern FINI_TYPE fini(void)
{
	gang_forget_deferred();
	max_mem_forget();
	observe_forget();
	readings_free();
	repeat_forget();
	settings_free();
	cons_tres_unload();
	return FINI_RESULT;
}

extern int select_p_node_init(void)
{
	int rc = cons_tres.node_init();

	if (!rc && abi_check_cluster())
		settings_read();
	return rc;
}

extern int select_p_reconfigure(void)
{
	if (abi_matches()) {
		settings_read();
		max_mem_reconfigure();
	}
	return cons_tres.reconfigure();
}

#if HAVE_SELECT_INFO
extern int select_p_get_info_from_plugin(enum select_plugindata_info type,
					 job_record_t *job, void *data)
{
	int rc = SLURM_ERROR;

	if (cons_tres.get_info_from_plugin)
		rc = cons_tres.get_info_from_plugin(type, job, data);
	if (!rc && (type == SELECT_CONFIG_INFO))
		abi_show_mismatch(data);
	return rc;
}

extern int select_p_select_jobinfo_pack(select_jobinfo_t *info, buf_t *buffer,
					uint16_t version)
{
	if (!cons_tres.select_jobinfo_pack)
		return SLURM_ERROR;
	saved_state_name_cons_tres(buffer);
	return cons_tres.select_jobinfo_pack(info, buffer, version);
}
#endif

extern int select_p_job_test(job_record_t *job, bitstr_t *nodes,
			     uint32_t min_nodes, uint32_t max_nodes,
			     uint32_t req_nodes, uint16_t mode,
			     list_t *candidates, list_t **victims,
			     JOB_TEST_TAIL_PARAMS)
{
	job_test_t test = {
		.job = job,
		.nodes = nodes,
		.min_nodes = min_nodes,
		.max_nodes = max_nodes,
		.req_nodes = req_nodes,
		.mode = mode,
		.candidates = candidates,
		.victims = victims,
		.tail = { JOB_TEST_TAIL_ARGS() },
	};
	record_check_t *check;
	int rc;

	/* A reservation asks as job 0; a burst buffer job needs no node. */
	if (!abi_matches_job(job) || !job->job_id || !job->details ||
	    !job->part_ptr || !min_nodes)
		return job_test_forward(&test);

	check = record_check_begin(job, RECORD_CHECK_ANSWER);
	rc = settings.observe ? observe_test(&test) : promises_test(&test);
	record_check_end(check);
	return rc;
}

extern int select_p_job_begin(job_record_t *job)
{
	started_expect(job);
	if (abi_matches_job(job) && settings.observe)
		observe_start(job);
	else if (abi_matches())
		gang_refresh_conflicts(job);
	return cons_tres.job_begin(job);
}

extern int select_p_job_resume(job_record_t *job, bool manual)
{
	job_record_t *blocker = NULL;

	if (abi_matches_job(job) && manual)
		blocker = exclusivity_blocks_resume(job);
	else if (abi_matches() && !settings.observe)
		blocker = gang_defer_resume(job);

	if (blocker && settings.observe) {
		observe_resume(job, blocker);
	} else if (blocker) {
		error("%s: refusing to resume %pJ: %pJ is on its nodes, and one of them is exclusive",
		      plugin_type, job, blocker);
		return ESLURM_NODES_BUSY;
	}

	if (manual && abi_matches() && !settings.observe) {
		gang_before_manual_resume(job);
		/* A job that gang suspended has kept its cores allocated. */
		manual = !cons_tres_has_cores_allocated(job);
	}
	return cons_tres.job_resume(job, manual);
}

extern int select_p_select_nodeinfo_set(job_record_t *job)
{
	if (abi_matches_job(job))
		started_write(job);
	return cons_tres.select_nodeinfo_set(job);
}

#if HAVE_SELECT_STEP_START
extern int select_p_step_start(step_record_t *step)
{
	if (abi_matches() && !settings.observe)
		steps_step_started(step);
	return cons_tres.step_start(step);
}
#endif

extern int select_p_job_fini(job_record_t *job)
{
	if (abi_matches_job(job)) {
		started_undo(job);
		gang_job_ended(job);
		nodes_unlist_job(job);
	}
	return cons_tres.job_fini(job);
}
