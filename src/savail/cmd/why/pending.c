/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The report on a pending job: its nodes, by cause. */

#include "cmd/why/pending.h"

#include "slurm/job_id.h"
#include "util/folding.h"
#include "util/text.h"

#define MOST_JOBS 6

/* A job's StartTime is an estimate only once it may begin. */
static bool _has_estimate(const job_info_t *job)
{
	return job->priority && (job->start_time > time(NULL));
}

static char *_gres_label(const struct gres *gres)
{
	return xstrdup_printf("%s%s%s", gres->name, gres->type[0] ? ":" : "",
			      gres->type);
}

static void _add_figures(json_object *item, const char *unit,
			 const struct figures *figures)
{
	const char *const names[] = { "needed", "usable", "allocated" };
	const uint64_t values[] = { figures->needed, figures->usable,
				    figures->allocated };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		char *key = xstrdup_printf("%s_%s", names[i], unit);

		jsonout_number(item, key, values[i]);
		xfree(key);
	}
}

static void _add_jobs(json_object *jobs, const struct node_jobs *node_jobs,
		      uint32_t index)
{
	for_each_occupant(occupant, node_jobs, index) {
		json_object *item = jsonout_object(jobs, NULL);

		jsonout_take(item, "id", job_id_format(occupant->job));
		jsonout_number(item, "mb", occupant_mb(occupant));
		jsonout_number(item, "cpus", occupant_cpus(occupant));
	}
}

static void _fill_node(json_object *item, size_t index, const void *arg)
{
	const struct partition_fit *part_fit = arg;
	const struct node_fit *fit = &part_fit->nodes[index];
	enum cause first = cause_first(fit->causes);
	json_object *also;

	jsonout_string(item, "name", fit->node->name);
	jsonout_string(item, "cause", cause_name(first));
	also = jsonout_array(item, "also");
	for (enum cause cause = first + 1; cause < CAUSE_AVAILABLE; cause++)
		if (fit->causes & CAUSE_BIT(cause))
			jsonout_string(also, NULL, cause_name(cause));
	jsonout_string(item, "partition", fit->partition->name);
	jsonout_take(item, "state",
		     slurm_node_state_string_complete(fit->node->node_state));
	if (fit->node->reason)
		jsonout_string(item, "reason", fit->node->reason);
	if (fit->reserved.by)
		jsonout_string(item, "reservation", fit->reserved.by->name);

	_add_figures(item, "mb", &fit->memory);
	jsonout_number(item, "lost_mb", fit->lost_mb);
	_add_figures(item, "cpus", &fit->cpus);
	if (fit->gres_asked.name[0]) {
		jsonout_take(item, "gres", _gres_label(&fit->gres_asked));
		_add_figures(item, "gres", &fit->gres);
	}
	_add_jobs(jsonout_array(item, "jobs"), part_fit->test.node_jobs,
		  fit->index);
}

static void _add_order(json_object *root, const struct order *order)
{
	json_object *ahead;

	if (!order->ahead) {
		jsonout_null(root, "ahead");
		return;
	}
	ahead = jsonout_object(root, "ahead");
	jsonout_take(ahead, "id", job_id_format(order->ahead));
	jsonout_string(ahead, "planned_nodes",
		       order->planned ? order->ahead->sched_nodes : NULL);
	jsonout_number(ahead, "planned_start",
		       order->planned ? (uint64_t) order->ahead->start_time :
					NO_VAL64);
	jsonout_number(ahead, "backfill_minutes",
		       order->minutes ? order->minutes : NO_VAL64);
}

static const node_info_t *_first_node(const struct limits *limits)
{
	return limits->placed.count ? limits->placed.nodes[0] : NULL;
}

static void _print_json(const struct answer *answer)
{
	const struct partition_fit *part_fit = &answer->found.part_fit;
	const struct limits *limits = &answer->found.limits;
	const job_info_t *job = part_fit->test.request.job;
	json_object *root = why_json(part_fit->test.cluster, job,
				     part_fit->test.request.partition,
				     cause_name(answer->cause), answer->words);

	jsonout_string(root, "slurm_reason", compat_job_reason(job));
	jsonout_number(root, "expected_start",
		       _has_estimate(job) ? (uint64_t) job->start_time :
					    NO_VAL64);
	jsonout_bool(root, "constraint_understood",
		     part_fit->constraint.understood);
	limits_add_derivation(&limits->request, _first_node(limits), root);
	limits_add_json(limits, root);
	_add_order(root, &answer->found.order);
	jsonout_lazy_array(root, "nodes", part_fit->count, _fill_node,
			   part_fit);
	jsonout_print(root);
}

static char *_describe_figures(const struct figures *figures, const char *unit)
{
	return xstrdup_printf(
		"%s needed %" PRIu64 ", usable %" PRIu64 ", allocated %" PRIu64,
		unit, figures->needed, figures->usable, figures->allocated);
}

static char *_describe_memory(const struct node_fit *fit)
{
	char *text = _describe_figures(&fit->memory, "MB");
	char *with_loss;

	if (!fit->lost_mb || (fit->causes & CAUSES_LASTING))
		return text;
	/*
	 * Only a job that takes whatever a node has is kept off one that fits.
	 */
	with_loss = xstrdup_printf(
		"%" PRIu64 " MB lost; %s", fit->lost_mb,
		((cause_first(fit->causes) == CAUSE_MEMORY_LOST) &&
		 fit->memory.usable &&
		 (fit->memory.needed <= fit->memory.usable)) ?
			"the job takes all of a node's memory, so it waits for a healthy one" :
			text);
	xfree(text);
	return with_loss;
}

static char *_describe_gres(const struct node_fit *fit)
{
	char *label = _gres_label(&fit->gres_asked);
	char *text = _describe_figures(&fit->gres, label);

	xfree(label);
	return text;
}

static char *_describe_cpus(const struct node_fit *fit)
{
	char *text;

	if (fit->sockets.needed)
		return _describe_figures(&fit->sockets, "sockets");
	text = _describe_figures(&fit->cpus, "CPUs");
	if (fit->cpus_bound)
		xstrfmtcat(text, " %s", fit->cpus_bound);
	return text;
}

static char *_describe_reservation(const job_info_t *job,
				   const struct node_fit *fit)
{
	const reserve_info_t *by = fit->reserved.by;

	if (fit->reserved.own_cores)
		return xstrdup_printf("CPUs needed %" PRIu64
				      ", its reservation has %" PRIu64,
				      fit->cpus.needed, fit->cpus.usable);
	if (by)
		return xstrdup_printf("%s, from %s to %s", by->name,
				      text_moment(by->start_time).text,
				      text_moment(by->end_time).text);
	if (job->resv_name)
		return xstrdup_printf("outside its reservation %s",
				      job->resv_name);
	return xstrdup("one that you cannot see");
}

static char *_describe_state(const node_info_t *node)
{
	char *text = slurm_node_state_string_complete(node->node_state);

	if (node->reason)
		xstrfmtcat(text, " (%s)", node->reason);
	return text;
}

static char *_describe(const struct fit_test *test, const struct node_fit *fit)
{
	const job_info_t *job = test->request.job;

	switch (cause_first(fit->causes)) {
	case CAUSE_EXCLUDED:
		return xstrdup("");
	case CAUSE_FEATURES:
		return xstrdup_printf(
			"needs %s, has %s", job->features,
			fit->node->features ? fit->node->features : "none");
	case CAUSE_GPUS_TOO_FEW:
	case CAUSE_GRES_TOO_FEW:
	case CAUSE_GPUS_ALLOCATED:
	case CAUSE_GRES_ALLOCATED:
		return _describe_gres(fit);
	case CAUSE_CPUS_TOO_FEW:
	case CAUSE_CPUS_ALLOCATED:
		return _describe_cpus(fit);
	case CAUSE_MEMORY_TOO_SMALL:
	case CAUSE_MEMORY_ALLOCATED:
	case CAUSE_MEMORY_LOST:
		return _describe_memory(fit);
	case CAUSE_DISK_TOO_SMALL:
		return xstrdup_printf("MB needed %u, TmpDisk %u",
				      job->pn_min_tmp_disk,
				      fit->node->tmp_disk);
	case CAUSE_LIMIT:
		return xstrdup_printf(
			"CPUs needed %" PRIu64 ", MaxCPUsPerNode %u",
			fit->cpus.needed, fit->partition->max_cpus_per_node);
	case CAUSE_RESERVATION:
		return _describe_reservation(job, fit);
	case CAUSE_NODE_STATE:
		return _describe_state(fit->node);
	case CAUSE_EXCLUSIVE:
		return xstrdup_printf(
			"%s%s", fit->clash,
			compat_node_alloc_cpus(fit->node) ? "; in use" : "");
	case CAUSE_PREEMPTION:
		return xstrdup("in use");
	default:
		if ((test->request.min_nodes > 1) &&
		    (test->request.min_nodes >= test->request.tasks))
			return xstrdup_printf("each for 1 of its %u nodes",
					      test->request.min_nodes);
		return xstrdup_printf(
			"for %" PRIu64 " of its %u task%s",
			MIN(node_fit_tasks(test, fit, 0), test->request.tasks),
			test->request.tasks,
			(test->request.tasks > 1) ? "s" : "");
	}
}

/* End a group's line with the jobs on its nodes. */
static void _print_jobs(const struct node_group *group, const void *arg)
{
	const struct fit_test *test = arg;
	const job_info_msg_t *jobs = test->cluster->jobs;
	bool *seen = xcalloc(jobs->record_count + 1, sizeof(*seen));
	bool occupied = false;
	uint32_t count = 0;
	char *ids = NULL;

	for (uint32_t i = 0; i < group->count; i++) {
		const struct node_fit *fit = group->items[i];

		occupied |= compat_node_alloc_cpus(fit->node) ||
			    compat_node_alloc_mb(fit->node);
		for_each_occupant(occupant, test->node_jobs, fit->index) {
			bool *known = &seen[occupant->job - jobs->job_array];

			if (!*known && (++count <= MOST_JOBS)) {
				char *id = job_id_format(occupant->job);

				xstrfmtcat(ids, "%s%s", ids ? ", " : "", id);
				xfree(id);
			}
			*known = true;
		}
	}

	if (count > MOST_JOBS)
		xstrfmtcat(ids, " and %u more", count - MOST_JOBS);
	if (occupied && count)
		text_print(" by job%s %s", (count > 1) ? "s" : "", ids);
	else if (occupied)
		text_print(" by jobs that you cannot see");
	xfree(ids);
	xfree(seen);
}

static void _print_cause(const struct partition_fit *part_fit, enum cause cause)
{
	const struct fit_test *test = &part_fit->test;
	bool busy = CAUSE_BIT(cause) & CAUSES_BUSY;
	enum colour colour = busy ? COLOUR_YELLOW : COLOUR_RED;
	struct folding folding = { 0 };

	for (uint32_t i = 0; i < part_fit->count; i++) {
		const struct node_fit *fit = &part_fit->nodes[i];

		if (cause_first(fit->causes) == cause)
			folding_add(&folding, fit->node->name,
				    _describe(test, fit), fit);
	}
	if (!folding.node_count)
		return;

	text_newline();
	text_paint((cause == CAUSE_AVAILABLE) ? COLOUR_GREEN : colour, "%s",
		   cause_name(cause));
	text_line(" (%u node%s): %s", folding.node_count,
		  (folding.node_count > 1) ? "s" : "", cause_meaning(cause));
	folding_print(&folding, busy ? _print_jobs : NULL, test);
	folding_free(&folding);
}

static void _print_caveats(const struct answer *answer)
{
	const struct partition_fit *part_fit = &answer->found.part_fit;
	uint32_t hidden = cluster_hidden_nodes(
		part_fit->test.cluster, part_fit->test.request.partition);

	if (hidden)
		text_line(
			"Note:      Slurm hides %u of the partition's nodes (CLOUD or FUTURE).",
			hidden);
	if (answer->cause == CAUSE_MEMORY_ALLOCATED)
		text_line(
			"Note:      What counts is the memory allocated to jobs, not FreeMem.");
	if (!part_fit->constraint.understood)
		text_line(
			"Note:      savail cannot tell which nodes meet \"%s\".",
			part_fit->test.request.job->features);
}

static void _print_text(const struct answer *answer)
{
	const struct fit_test *test = &answer->found.part_fit.test;
	const job_info_t *job = test->request.job;
	const struct limits *limits = &answer->found.limits;
	char *memory = job_request_describe(&limits->request);
	char *rules =
		cluster_describe_rules(test->cluster, test->request.partition);

	why_headline(job, answer->words);
	text_line("Memory:    %s, under %s", memory, rules);
	text_print("Slurm:     Reason=%s", compat_job_reason(job));
	if (_has_estimate(job))
		text_print(" StartTime=%s", text_moment(job->start_time).text);
	text_newline();
	limits_print_derivation(&limits->request, _first_node(limits));
	limits_print(limits);
	_print_caveats(answer);

	for (int cause = CAUSE_AVAILABLE; cause >= 0; cause--)
		_print_cause(&answer->found.part_fit, cause);
	xfree(memory);
	xfree(rules);
}

void why_report_pending(const struct answer *answer, bool json)
{
	if (json)
		_print_json(answer);
	else
		_print_text(answer);
}
