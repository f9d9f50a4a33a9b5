/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The findings about held jobs that would fit. */

#include "cmd/check/rules.h"
#include "diagnosis/held_jobs.h"
#include "slurm/controller.h"

static bool _any_is_held(void)
{
	job_info_msg_t *jobs = controller_jobs(SHOW_LOCAL);
	bool found = false;

	for (uint32_t i = 0; !found && (i < jobs->record_count); i++)
		found = held_jobs_includes(&jobs->job_array[i]);
	slurm_free_job_info_msg(jobs);
	return found;
}

static void _report(struct findings *findings, const char *id,
		    enum severity severity, struct job_list *list,
		    const char *when, const char *advice)
{
	if (!list->count)
		return;
	finding_cure(findings_add(findings, id, severity, NULL,
				  "%" PRIu64 " %s held with BadConstraints "
				  "would fit %s. Slurm does not try such a job "
				  "again until it is released.",
				  list->count,
				  (list->count == 1) ? "job that is" :
						       "jobs that are",
				  when),
		     advice, "scontrol release%s", list->words);
	xfree(list->words);
}

void check_held_jobs(struct findings *findings)
{
	static struct cluster_state cluster;
	struct held_jobs held;

	if (!_any_is_held())
		return;
	cluster = cluster_load();
	held = held_jobs_find(&cluster);
	_report(findings, "held-jobs-fit", SEVERITY_WARNING, &held.fit_now,
		"now", "As root or an operator, run");
	_report(findings, "held-jobs-need-plugin", SEVERITY_NOTE,
		&held.need_plugin, "under cons_avail, which is not in force",
		"Once it is in force again, run as root or an operator");
}
