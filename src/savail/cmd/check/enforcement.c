/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The findings about whether anything keeps a job to the memory it holds. */

#include "cmd/check/rules.h"
#include "slurm/accounting.h"
#include "slurm/site.h"
#include "slurm/stale.h"

#define CONSEQUENCE                                                          \
	"A job of --mem=50 can write 300 MB, and the kernel may kill other " \
	"jobs once the node is full."

static bool _counts_memory(const struct model *model)
{
	/*
	 * Under these it is an error not to, and the cure should be complete.
	 */
	if (model_selects(model, "cons_"))
		return model->partitions.record_count;
	for (uint32_t i = 0; i < model->partitions.record_count; i++) {
		struct job_spec_site site = site_read(
			model->conf, &model->partitions.partition_array[i]);

		if (job_spec_counts_memory(&site))
			return true;
	}
	return false;
}

static bool _is_none(const char *plugin)
{
	return !plugin || !*plugin || xstrstr(plugin, "none");
}

static void _report(struct findings *findings, const struct model *model,
		    bool asks_to_kill)
{
	const char *plugins = model->conf->task_plugin;
	bool has_plugin = model_has_task_cgroup(model);
	struct finding *finding = findings_add(
		findings, "memory-not-enforced", SEVERITY_WARNING, NULL,
		"Nothing keeps a job to the memory that it holds: %s, and %s. " CONSEQUENCE,
		has_plugin ? "cgroup.conf leaves ConstrainRAMSpace off" :
			     "TaskPlugin lacks task/cgroup",
		asks_to_kill ? "OverMemoryKill has no samples to go by, for "
			       "lack of a JobAcctGatherType or of a frequency" :
			       "JobAcctGatherParams lacks OverMemoryKill");

	/* slurmd does not start with both ways of enforcing. */
	if (has_plugin)
		finding_cure(finding,
			     asks_to_kill ? "Drop OverMemoryKill, and set in "
					    "cgroup.conf" :
					    "Set in cgroup.conf",
			     "ConstrainRAMSpace=yes");
	else
		finding_cure(finding,
			     asks_to_kill ? "Drop OverMemoryKill, and set "
					    "ConstrainRAMSpace=yes in "
					    "cgroup.conf, and in slurm.conf" :
					    "Set ConstrainRAMSpace=yes in "
					    "cgroup.conf, and in slurm.conf",
			     "TaskPlugin=task/cgroup%s%s",
			     _is_none(plugins) ? "" : ",",
			     _is_none(plugins) ? "" : plugins);
}

void check_enforcement(struct findings *findings, const struct model *model)
{
	/* The controller's reply lacks the flag that the parser derives. */
	bool asks_to_kill = xstrcasestr(model->conf->job_acct_gather_params,
					"OverMemoryKill");

	if (model->cgroup.rejection) {
		finding_cure(
			findings_add(
				findings, "cgroup-conf-rejected",
				SEVERITY_ERROR, NULL,
				"Slurm %s rejects cgroup.conf, so slurmd will not start: %s",
				savail_series(), model->cgroup.rejection),
			"Mend or remove that line, and see that the file has",
			"ConstrainRAMSpace=yes");
		return;
	}
	if (!_counts_memory(model) || model->cgroup.constrains_memory ||
	    (asks_to_kill && accounting_sampling_seconds(model->conf)))
		return;
	if (!model->cgroup.unread) {
		_report(findings, model, asks_to_kill);
		return;
	}
	finding_cure(findings_add(findings, "cgroup-conf-unread", SEVERITY_NOTE,
				  NULL,
				  "Whether memory is enforced depends on "
				  "cgroup.conf, which was not checked: %s. A "
				  "node without that file enforces nothing.",
				  model->cgroup.unread),
		     "See that the nodes' cgroup.conf has",
		     "ConstrainRAMSpace=yes");
}
