/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The report on a pending job: its nodes, by cause. */

#include "why/folding.h"
#include "slurm/job_id.h"
#include "util/text.h"
#include "why/why.h"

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

static void _add_jobs(json_object *jobs, const struct occupancy *occupancy,
		      uint32_t index)
{
	for_each_occupant(occupant, occupancy, index) {
		json_object *item = jsonout_object(jobs, NULL);
		char *id = job_id_format(occupant->job);

		jsonout_string(item, "id", id);
		jsonout_number(item, "mb", occupant_mb(occupant));
		jsonout_number(item, "cpus", occupant_cpus(occupant));
		xfree(id);
	}
}

static void _fill_node(json_object *item, size_t index, const void *arg)
{
	const struct assessment *assessment = arg;
	const struct verdict *verdict = &assessment->verdicts[index];
	enum cause first = cause_first(verdict->causes);
	char *state =
		slurm_node_state_string_complete(verdict->node->node_state);
	json_object *also;

	jsonout_string(item, "name", verdict->node->name);
	jsonout_string(item, "cause", cause_name(first));
	also = jsonout_array(item, "also");
	for (enum cause cause = first + 1; cause < CAUSE_AVAILABLE; cause++)
		if (verdict->causes & CAUSE_BIT(cause))
			jsonout_string(also, NULL, cause_name(cause));
	jsonout_string(item, "partition", verdict->partition->name);
	jsonout_string(item, "state", state);
	xfree(state);
	if (verdict->node->reason)
		jsonout_string(item, "reason", verdict->node->reason);
	if (verdict->reserved.by)
		jsonout_string(item, "reservation", verdict->reserved.by->name);

	_add_figures(item, "mb", &verdict->memory);
	_add_figures(item, "cpus", &verdict->cpus);
	if (verdict->gres_asked.name[0]) {
		char *label = _gres_label(&verdict->gres_asked);

		jsonout_string(item, "gres", label);
		_add_figures(item, "gres", &verdict->gres);
		xfree(label);
	}
	_add_jobs(jsonout_array(item, "jobs"), assessment->trial.occupancy,
		  verdict->index);
}

static void _print_json(const struct answer *answer)
{
	const struct assessment *assessment = &answer->assessment;
	const job_info_t *job = assessment->trial.demand.job;
	struct jsonlazy nodes = { assessment->count, _fill_node, assessment };
	json_object *root = why_json(assessment->trial.survey, job,
				     cause_name(answer->cause), answer->words);

	jsonout_string(root, "slurm_reason", compat_job_reason(job));
	jsonout_number(root, "expected_start",
		       _has_estimate(job) ? (uint64_t) job->start_time :
					    NO_VAL64);
	jsonout_bool(root, "constraint_understood",
		     assessment->constraint.understood);
	jsonlazy_array(root, "nodes", &nodes);
	jsonout_print(root);
}

static char *_describe_figures(const struct figures *figures, const char *unit)
{
	return xstrdup_printf(
		"%s needed %" PRIu64 ", usable %" PRIu64 ", allocated %" PRIu64,
		unit, figures->needed, figures->usable, figures->allocated);
}

static char *_describe_gres(const struct verdict *verdict)
{
	char *label = _gres_label(&verdict->gres_asked);
	char *text = _describe_figures(&verdict->gres, label);

	xfree(label);
	return text;
}

static char *_describe_cpus(const struct verdict *verdict)
{
	char *text = _describe_figures(&verdict->cpus, "CPUs");

	if (verdict->cpus_bound)
		xstrfmtcat(text, " %s", verdict->cpus_bound);
	return text;
}

static char *_describe_reservation(const job_info_t *job,
				   const struct verdict *verdict)
{
	const reserve_info_t *by = verdict->reserved.by;

	if (verdict->reserved.booked_cores)
		return xstrdup_printf(
			"CPUs needed %" PRIu64 ", its reservation has %" PRIu64,
			verdict->cpus.needed, verdict->cpus.usable);
	if (by)
		return xstrdup_printf("%s, from %s to %s", by->name,
				      why_moment(by->start_time).text,
				      why_moment(by->end_time).text);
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

static char *_describe(const struct trial *trial, const struct verdict *verdict)
{
	const job_info_t *job = trial->demand.job;

	switch (cause_first(verdict->causes)) {
	case CAUSE_EXCLUDED:
		return xstrdup("");
	case CAUSE_FEATURES:
		return xstrdup_printf("needs %s, has %s", job->features,
				      verdict->node->features ?
					      verdict->node->features :
					      "none");
	case CAUSE_GPUS_TOO_FEW:
	case CAUSE_GRES_TOO_FEW:
	case CAUSE_GPUS_ALLOCATED:
	case CAUSE_GRES_ALLOCATED:
		return _describe_gres(verdict);
	case CAUSE_CPUS_TOO_FEW:
	case CAUSE_CPUS_ALLOCATED:
		return _describe_cpus(verdict);
	case CAUSE_MEMORY_TOO_SMALL:
	case CAUSE_MEMORY_ALLOCATED:
		return _describe_figures(&verdict->memory, "MB");
	case CAUSE_DISK_TOO_SMALL:
		return xstrdup_printf("MB needed %u, TmpDisk %u",
				      job->pn_min_tmp_disk,
				      verdict->node->tmp_disk);
	case CAUSE_LIMIT:
		return xstrdup_printf("CPUs needed %" PRIu64
				      ", MaxCPUsPerNode %u",
				      verdict->cpus.needed,
				      verdict->partition->max_cpus_per_node);
	case CAUSE_RESERVATION:
		return _describe_reservation(job, verdict);
	case CAUSE_NODE_STATE:
		return _describe_state(verdict->node);
	case CAUSE_EXCLUSIVE:
		return xstrdup_printf("%s%s", verdict->clash,
				      compat_node_alloc_cpus(verdict->node) ?
					      "; in use" :
					      "");
	case CAUSE_PREEMPTION:
		return xstrdup("in use");
	default:
		return xstrdup_printf("for %" PRIu64 " of its %u task%s",
				      MIN(verdict_tasks(trial, verdict, 0),
					  trial->demand.tasks),
				      trial->demand.tasks,
				      (trial->demand.tasks > 1) ? "s" : "");
	}
}

static void _print_cause(const struct assessment *assessment, enum cause cause)
{
	const struct trial *trial = &assessment->trial;
	struct folding_row *rows =
		xcalloc(assessment->count + 1, sizeof(*rows));
	bool busy = CAUSE_BIT(cause) & CAUSES_BUSY;
	uint32_t count = 0;

	for (uint32_t i = 0; i < assessment->count; i++) {
		const struct verdict *verdict = &assessment->verdicts[i];

		if (cause_first(verdict->causes) == cause)
			rows[count++] = (struct folding_row){
				verdict->node, _describe(trial, verdict)
			};
	}

	if (count) {
		enum colour colour = busy ? COLOUR_YELLOW : COLOUR_RED;

		text_newline();
		text_paint((cause == CAUSE_AVAILABLE) ? COLOUR_GREEN : colour,
			   "%s", cause_name(cause));
		text_line(" (%u node%s): %s", count, (count > 1) ? "s" : "",
			  cause_meaning(cause));
		folding_print(trial->survey, rows, count,
			      busy ? trial->occupancy : NULL);
	}
	xfree(rows);
}

static void _print_caveats(const struct answer *answer)
{
	const struct assessment *assessment = &answer->assessment;
	uint32_t hidden = survey_hidden_nodes(
		assessment->trial.survey, assessment->trial.demand.partition);

	if (hidden)
		text_line(
			"Note:      Slurm hides %u of the partition's nodes (CLOUD or FUTURE).",
			hidden);
	if (answer->cause == CAUSE_MEMORY_ALLOCATED)
		text_line(
			"Note:      What counts is the memory allocated to jobs, not FreeMem.");
	if (!assessment->constraint.understood)
		text_line(
			"Note:      savail cannot tell which nodes meet \"%s\".",
			assessment->trial.demand.job->features);
}

static void _print_text(const struct answer *answer)
{
	const struct trial *trial = &answer->assessment.trial;
	const job_info_t *job = trial->demand.job;
	struct demand asked =
		demand_read(trial->survey, job, trial->demand.partition);
	char *memory = demand_describe(&asked);
	char *rules = survey_describe_rules(trial->survey);

	why_headline(job, answer->words);
	text_line("Memory:    %s, under %s", memory, rules);
	text_print("Slurm:     Reason=%s", compat_job_reason(job));
	if (_has_estimate(job))
		text_print(" StartTime=%s", why_moment(job->start_time).text);
	text_newline();
	_print_caveats(answer);

	for (int cause = CAUSE_AVAILABLE; cause >= 0; cause--)
		_print_cause(&answer->assessment, cause);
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
