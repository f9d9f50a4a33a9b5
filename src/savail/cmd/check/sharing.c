/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The findings about OverSubscribe and preemption. */

#include "avail_sharing.h"
#include "cmd/check/rules.h"

static void _check_force(struct findings *findings,
			 const partition_info_t *partition)
{
	uint32_t forced = (partition->max_share & SHARED_FORCE) ?
				  (partition->max_share & ~SHARED_FORCE) :
				  0;
	struct finding *finding;

	if (avail_is_exclusive(true, forced))
		return;
	finding = findings_add(
		findings, "force-overrides-exclusive", SEVERITY_WARNING,
		partition->name,
		"OverSubscribe=FORCE:%u overrides --exclusive: up to %u "
		"jobs that each asked for a node of their own share one.",
		forced, forced);
	finding_cure(
		finding,
		"Stop forcing it (YES still lets the jobs share that ask to)",
		"OverSubscribe=NO");
}

static void _check_linear(struct findings *findings, const struct model *model,
			  const partition_info_t *partition)
{
	struct finding *finding;

	if (partition->max_share || !model_selects(model, "linear"))
		return;
	finding = findings_add(
		findings, "linear-exclusive", SEVERITY_WARNING, partition->name,
		"Slurm accepts OverSubscribe=EXCLUSIVE, but it is meant for "
		"plugins that hand out parts of nodes. select/linear gives "
		"whole nodes anyway, and wants NO.");
	finding_cure(finding, "Keep one job to a node with",
		     "OverSubscribe=NO");
}

static const char *_mode_without_gang(const struct model *model)
{
	if (model->conf->preempt_mode & PREEMPT_MODE_CANCEL)
		return "CANCEL";
	return (model->conf->preempt_mode & PREEMPT_MODE_REQUEUE) ? "REQUEUE" :
								    "OFF";
}

static void _check_suspend(struct findings *findings, const struct model *model,
			   const partition_info_t *partition)
{
	bool by_qos = !xstrcmp(model->conf->preempt_type, "preempt/qos");
	struct finding *finding;

	if ((partition->preempt_mode == NO_VAL16) ||
	    !(partition->preempt_mode & PREEMPT_MODE_SUSPEND) ||
	    (model->conf->preempt_mode & PREEMPT_MODE_GANG))
		return;
	finding = findings_add(
		findings, "suspend-without-gang",
		by_qos ? SEVERITY_WARNING : SEVERITY_ERROR, partition->name,
		"The partition's PreemptMode is SUSPEND, which is also what "
		"ON means, but the cluster's is %s, without GANG: %s.",
		slurm_preempt_mode_string(model->conf->preempt_mode),
		by_qos ? "its jobs are never suspended, and preempt/qos "
			 "takes the mode from the QOS or the cluster" :
			 "its jobs are never preempted");
	finding_cure(finding, "Add GANG to the cluster's PreemptMode, or set",
		     "PreemptMode=%s", _mode_without_gang(model));
}

static void _check_nobody_preempted(struct findings *findings,
				    const struct model *model)
{
	uint16_t mode = model->conf->preempt_mode;
	const partition_info_t *lowest = NULL;

	if (xstrcmp(model->conf->preempt_type, "preempt/partition_prio") ||
	    !(mode & ~PREEMPT_MODE_GANG))
		return;
	for (uint32_t i = 0; i < model->partitions.record_count; i++) {
		const partition_info_t *partition =
			&model->partitions.partition_array[i];

		if (partition->preempt_mode != PREEMPT_MODE_OFF)
			return;
		if (!lowest ||
		    (partition->priority_tier < lowest->priority_tier))
			lowest = partition;
	}
	if (lowest)
		finding_cure(
			findings_add(
				findings, "nobody-is-preempted", SEVERITY_NOTE,
				lowest->name,
				"Preemption is on, but every partition has PreemptMode=OFF, so no job is ever preempted."),
			"Give a mode to the partition whose jobs are to give way",
			"PreemptMode=%s",
			(mode & PREEMPT_MODE_SUSPEND) ?
				"SUSPEND" :
				_mode_without_gang(model));
}

void check_sharing(struct findings *findings, const struct model *model)
{
	_check_nobody_preempted(findings, model);
	for (uint32_t i = 0; i < model->partitions.record_count; i++) {
		const partition_info_t *partition =
			&model->partitions.partition_array[i];

		if (!partition->name)
			continue;
		_check_force(findings, partition);
		_check_linear(findings, model, partition);
		_check_suspend(findings, model, partition);
	}
}
