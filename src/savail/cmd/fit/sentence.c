/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The verdict on a submission in words, with the figures that decide it. */

#include "cmd/fit/sentence.h"

#include "avail_math.h"
#include "diagnosis/shortage.h"
#include "slurm/node.h"

static const char *_resource(enum cause cause, const struct node_fit *fit,
			     uint64_t count)
{
	switch (cause) {
	case CAUSE_MEMORY_TOO_SMALL:
	case CAUSE_MEMORY_ALLOCATED:
		return "MB";
	case CAUSE_CPUS_TOO_FEW:
	case CAUSE_CPUS_ALLOCATED:
		return (count == 1) ? "CPU" : "CPUs";
	case CAUSE_GPUS_TOO_FEW:
	case CAUSE_GPUS_ALLOCATED:
		return (count == 1) ? "GPU" : "GPUs";
	case CAUSE_GRES_TOO_FEW:
	case CAUSE_GRES_ALLOCATED:
		return fit->gres_asked.name;
	default:
		return NULL;
	}
}

/* No one node is at fault: too few of them have room. */
static char *_say_totals(const struct partition_fit *part_fit, bool lasting)
{
	const struct job_request *request = &part_fit->test.request;
	uint32_t gone = lasting ? ~CAUSES_LASTING : 0, nodes = 0;
	const char *when = lasting ? "even when idle" : "now";
	uint64_t tasks = 0, gpus = 0;

	for (uint32_t i = 0; i < part_fit->count; i++) {
		const struct node_fit *fit = &part_fit->nodes[i];

		if (fit->causes & ~gone)
			continue;
		nodes++;
		tasks = avail_add(tasks,
				  node_fit_tasks(&part_fit->test, fit, gone));
		gpus = avail_add(gpus, node_fit_gpus(fit, gone));
	}
	if (nodes && (nodes < request->min_nodes))
		return xstrdup_printf(
			"it needs %u nodes, and only %u can take it %s",
			request->min_nodes, nodes, when);
	if (nodes && (tasks < request->tasks))
		return xstrdup_printf(
			"it has %u tasks, and the nodes have room for %" PRIu64
			" %s",
			request->tasks, tasks, when);
	if (nodes && (gpus < request->sizing.gpus_per_job))
		return xstrdup_printf(
			"it needs %" PRIu64
			" GPUs, and the nodes have room for %" PRIu64 " %s",
			request->sizing.gpus_per_job, gpus, when);
	return NULL;
}

static char *_say_node(const struct partition_fit *part_fit, bool lasting)
{
	const struct node_fit *fit = shortage_nearest(part_fit, lasting);
	enum cause cause = part_fit->cause;
	const struct figures *figures;
	char *words;

	if (!fit)
		return NULL;
	if (cause == CAUSE_DISK_TOO_SMALL)
		return xstrdup_printf(
			"it needs %u MB of temporary disk on %s, which has %u",
			part_fit->test.request.job->pn_min_tmp_disk,
			fit->node->name, fit->node->tmp_disk);
	if (cause == CAUSE_LIMIT)
		return xstrdup_printf(
			"it needs %" PRIu64
			" CPUs on a node, and MaxCPUsPerNode is %u",
			fit->cpus.needed, fit->partition->max_cpus_per_node);
	if (!_resource(cause, fit, 0))
		return NULL;

	figures = shortage_figures(fit, cause);
	words = xstrdup_printf("it needs %" PRIu64 " %s", figures->needed,
			       _resource(cause, fit, figures->needed));
	if ((figures == &fit->gres) && *fit->gres_asked.type)
		xstrfmtcat(words, " of type %s", fit->gres_asked.type);
	xstrfmtcat(words, " on %s, which has %" PRIu64 " %s", fit->node->name,
		   shortage_left(figures, lasting),
		   lasting ? "at most" : "unallocated");
	if ((cause == CAUSE_MEMORY_TOO_SMALL) &&
	    (figures->usable < node_usable_mb(fit->node)))
		xstrcat(words, " under MaxMemPerNode");
	shortage_add_loss(&words, fit, cause);
	if ((figures == &fit->cpus) && fit->cpus_bound)
		xstrfmtcat(words, " %s", fit->cpus_bound);
	return words;
}

/* NULL if the nodes give no cause. */
static char *_say_nodes(const struct verdict *verdict)
{
	const struct partition_fit *part_fit = &verdict->part_fit;
	bool lasting = verdict_nodes_too_small(verdict);
	char *words;

	switch (part_fit->cause) {
	case CAUSE_AVAILABLE:
		return NULL;
	case CAUSE_EXCLUDED:
		return xstrdup("--exclude or --nodelist leaves too few nodes");
	case CAUSE_FEATURES:
		return xstrdup_printf(
			"too few nodes meet the constraint \"%s\"",
			verdict->request.job->features);
	case CAUSE_RESERVATION:
		return xstrdup(part_fit->own.confined ?
				       "its reservation has too little for it" :
				       "a reservation keeps it off its nodes");
	case CAUSE_NODE_STATE:
		return xstrdup("it needs nodes that take no jobs now");
	case CAUSE_MEMORY_LOST:
		return shortage_describe_loss(part_fit);
	case CAUSE_EXCLUSIVE:
		return xstrdup("its nodes are in use, and not to be shared");
	case CAUSE_PREEMPTION:
		return xstrdup("other jobs have to be preempted first");
	default:
		words = _say_totals(part_fit, lasting);
		return words ? words : _say_node(part_fit, lasting);
	}
}

static char *_say_limit(const struct limits *limits)
{
	char *words = limit_describe(limits, limits->exceeded);
	char *advice = limit_advise(limits, limits->exceeded);

	if (advice)
		xstrfmtcat(words, ". %s", advice);
	xfree(advice);
	return words;
}

static char *_why_never(const struct verdict *verdict, enum cause *cause)
{
	const struct license_shortage *licenses = &verdict->licenses;
	char *words;

	if (verdict->access.bar &&
	    (verdict->accepted || (verdict->error == ESLURM_INVALID_ACCOUNT) ||
	     (verdict->error == ESLURM_INVALID_QOS))) {
		*cause = CAUSE_PARTITION;
		return xstrdup(verdict->access.bar);
	}
	if ((verdict->error == ESLURM_INVALID_LICENSES) &&
	    (licenses->needed > licenses->total)) {
		*cause = CAUSE_LICENSES;
		return xstrdup_printf(
			"it needs %u of license %s, and the cluster has %u",
			licenses->needed, licenses->name, licenses->total);
	}
	if (verdict->error == ESLURM_INVALID_ARRAY) {
		*cause = CAUSE_LIMIT;
		return xstrdup_printf(
			"Slurm does not take --array=%s. It wants a list such as 1,4-9:2, with each index below MaxArraySize=%u",
			verdict->submission->desc->array_inx,
			verdict->cluster->config->max_array_sz);
	}
	if (!verdict->error || verdict_error_is_about_size(verdict)) {
		*cause = CAUSE_LIMIT;
		if (verdict->limits.never)
			return _say_limit(&verdict->limits);
		*cause = verdict->part_fit.cause;
		if ((verdict_nodes_too_small(verdict) ||
		     (*cause == CAUSE_RESERVATION)) &&
		    (words = _say_nodes(verdict))) {
			if (verdict_lacks_added_cpus(verdict))
				xstrcat(words,
					"; MaxMemPerCPU adds CPUs for its memory");
			xstrcat(words,
				". Ask for less, or choose another partition");
			return words;
		}
	}
	*cause = CAUSE_UNKNOWN;
	return xstrdup_printf("Slurm says \"%s\"",
			      slurm_strerror(verdict->error));
}

static char *_why_later(const struct verdict *verdict, enum cause *cause)
{
	const job_desc_msg_t *desc = verdict->submission->desc;
	const partition_info_t *partition = verdict->request.partition;
	char *words;

	if (verdict->submission->held) {
		*cause = CAUSE_HELD;
		return xstrdup("it would be held until \"scontrol release\"");
	}
	if (desc->dependency) {
		*cause = CAUSE_DEPENDENCY;
		return xstrdup_printf("it depends on %s", desc->dependency);
	}
	if (desc->begin_time > verdict->cluster->nodes->last_update) {
		*cause = CAUSE_BEGIN_TIME;
		return xstrdup("its --begin is yet to come");
	}
	if (!(partition->state_up & PARTITION_SCHED)) {
		*cause = CAUSE_PARTITION;
		return xstrdup_printf("partition %s is not up",
				      partition->name);
	}
	if (verdict->limits.over_now) {
		*cause = CAUSE_LIMIT;
		return _say_limit(&verdict->limits);
	}
	if (verdict->licenses.name) {
		*cause = CAUSE_LICENSES;
		return xstrdup_printf(
			"it needs %u of license %s, and %u of %u are in use",
			verdict->licenses.needed, verdict->licenses.name,
			verdict->licenses.in_use, verdict->licenses.total);
	}
	*cause = verdict->part_fit.cause;
	if (!verdict_nodes_too_small(verdict) && (words = _say_nodes(verdict)))
		return words;
	if (*cause != CAUSE_AVAILABLE) {
		*cause = CAUSE_UNKNOWN;
		return xstrdup("its nodes have too little left between them");
	}
	*cause = CAUSE_PRIORITY;
	return xstrdup("nodes have room, but Slurm plans other jobs first");
}

char *verdict_sentence(const struct verdict *verdict, enum cause *cause)
{
	bool never = (verdict->outlook == OUTLOOK_NEVER);
	const char *opening = "can run, but not now";
	char *words, *sentence;

	if (verdict->outlook == OUTLOOK_NOW) {
		bool preempts = (verdict->part_fit.cause == CAUSE_PREEMPTION);

		*cause = preempts ? CAUSE_PREEMPTION : CAUSE_AVAILABLE;
		return xstrdup_printf("The job could start now%s.",
				      preempts ? ", by preempting others" : "");
	}
	if (!verdict->accepted)
		opening =
			never ? "would be refused" : "would be refused for now";
	else if (never)
		opening = "would be accepted, but can never start";
	words = never ? _why_never(verdict, cause) : _why_later(verdict, cause);
	sentence = xstrdup_printf("The job %s: %s.", opening, words);
	xfree(words);
	return sentence;
}
