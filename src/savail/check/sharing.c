/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The findings about OverSubscribe and preemption. */

#include "avail_sharing.h"
#include "check/rules.h"

static void _check_force(struct findings *findings,
			 const struct model_partition *partition)
{
	uint32_t forced = (partition->max_share & SHARED_FORCE) ?
				  (partition->max_share & ~SHARED_FORCE) :
				  0;
	struct finding *finding;

	if (avail_is_exclusive(true, forced))
		return;
	finding = findings_add(findings, "force-overrides-exclusive",
			       SEVERITY_WARNING, partition);
	xstrfmtcat(finding->message,
		   "OverSubscribe=FORCE:%u overrides --exclusive: up to %u "
		   "jobs that each asked for a node of their own share one.",
		   forced, forced);
	finding->advice = "Stop forcing it (YES still lets the jobs share "
			  "that ask to)";
	xstrfmtcat(finding->cure, "PartitionName=%s OverSubscribe=NO",
		   partition->name);
}

static void _check_linear(struct findings *findings, const struct model *model,
			  const struct model_partition *partition)
{
	struct finding *finding;

	if (partition->max_share || !model_selects(model, "linear"))
		return;
	finding = findings_add(findings, "linear-exclusive", SEVERITY_WARNING,
			       partition);
	finding->message = xstrdup(
		"Slurm accepts OverSubscribe=EXCLUSIVE, but it is meant for "
		"plugins that hand out parts of nodes. select/linear gives "
		"whole nodes anyway, and wants NO.");
	finding->advice = "Keep one job to a node with";
	xstrfmtcat(finding->cure, "PartitionName=%s OverSubscribe=NO",
		   partition->name);
}

static const char *_mode_without_gang(const struct model *model)
{
	if (model->preempt_mode & PREEMPT_MODE_CANCEL)
		return "CANCEL";
	return (model->preempt_mode & PREEMPT_MODE_REQUEUE) ? "REQUEUE" : "OFF";
}

static void _check_suspend(struct findings *findings, const struct model *model,
			   const struct model_partition *partition)
{
	bool by_qos = !xstrcmp(model->preempt_type, "preempt/qos");
	struct finding *finding;

	if ((partition->preempt_mode == NO_VAL16) ||
	    !(partition->preempt_mode & PREEMPT_MODE_SUSPEND) ||
	    (model->preempt_mode & PREEMPT_MODE_GANG))
		return;
	finding = findings_add(findings, "suspend-without-gang",
			       by_qos ? SEVERITY_WARNING : SEVERITY_ERROR,
			       partition);
	xstrfmtcat(finding->message,
		   "The partition's PreemptMode is SUSPEND, which is also what "
		   "ON means, but the cluster's is %s, without GANG: %s.",
		   slurm_preempt_mode_string(model->preempt_mode),
		   by_qos ? "its jobs are never suspended, and preempt/qos "
			    "takes the mode from the QOS or the cluster" :
			    "its jobs are never preempted");
	finding->advice = "Add GANG to the cluster's PreemptMode, or set";
	xstrfmtcat(finding->cure, "PartitionName=%s PreemptMode=%s",
		   partition->name, _mode_without_gang(model));
}

void findings_on_sharing(struct findings *findings, const struct model *model)
{
	for (size_t i = 0; i < model->partition_count; i++) {
		_check_force(findings, &model->partitions[i]);
		_check_linear(findings, model, &model->partitions[i]);
		_check_suspend(findings, model, &model->partitions[i]);
	}
}
