/* SPDX-License-Identifier: GPL-2.0-or-later */
/* savail fit: what would become of a job, without submitting it. */

#include <stdlib.h>

#include "cmd/fit/components.h"
#include "cmd/fit/sentence.h"
#include "slurm/site.h"
#include "util/command.h"
#include "util/folding.h"
#include "util/text.h"

#define MAX_NOTES 15

/* Slurm gives a later start if it has added up infinite time limits. */
#define FURTHEST_START_SECONDS ((time_t) 2 * 365 * 24 * 60 * 60)

static const char *const outlook_names[] = {
	[OUTLOOK_NEVER] = "never",
	[OUTLOOK_LATER] = "later",
	[OUTLOOK_NOW] = "now",
};

struct report {
	const struct verdict *verdict;
	enum cause cause;
	char *sentence;
	char *notes[MAX_NOTES];
	int note_count;
};

#define NOTE(report, ...) \
	((report)->notes[(report)->note_count++] = xstrdup_printf(__VA_ARGS__))

/* sbatch passes these on, and srun dies if it finds two of them. */
static void _note_inherited_memory(struct report *report)
{
	static const char *const variables[] = {
		[AVAIL_PER_NODE] = "SLURM_MEM_PER_NODE",
		[AVAIL_PER_CPU] = "SLURM_MEM_PER_CPU",
		[AVAIL_PER_GPU] = "SLURM_MEM_PER_GPU",
	};
	const struct verdict *verdict = report->verdict;
	const struct avail_request *sizing = &verdict->found.request.sizing;

	if (!sizing->mb || site_has_our_filter(verdict->cluster->config))
		return;
	for (size_t unit = 0; unit < ARRAY_SIZE(variables); unit++)
		if ((unit != sizing->unit) && getenv(variables[unit]))
			NOTE(report,
			     "The job would inherit %s=%s beside its own %s, and srun fails if both are set. Unset it before sbatch.",
			     variables[unit], getenv(variables[unit]),
			     variables[sizing->unit]);
}

static void _take_notes(struct report *report)
{
	const struct verdict *verdict = report->verdict;
	const struct submission *submission = verdict->submission;
	const slurm_conf_t *config = verdict->cluster->config;

	if (submission->script.ignored_line)
		NOTE(report,
		     "sbatch skips line %u: #SBATCH counts only in capitals, at the start of a line, and before the first command.",
		     submission->script.ignored_line);
	if (submission->script.foreign_line)
		NOTE(report,
		     "#PBS and #BSUB lines, such as line %u, are not weighed.",
		     submission->script.foreign_line);
	if (submission->script_argument)
		NOTE(report,
		     "%s comes after the script, so it goes to the script and not to sbatch.",
		     submission->script_argument);
	if (config->job_submit_plugins)
		NOTE(report,
		     "JobSubmitPlugins=%s may change the request; the figures are for it as typed.",
		     config->job_submit_plugins);
	_note_inherited_memory(report);
	if (site_has_other_filters(config))
		NOTE(report,
		     "CliFilterPlugins=%s may change or refuse the request, and is not weighed.",
		     config->cli_filter_plugins);
	if (submission->desc->dependency && (verdict->outlook == OUTLOOK_LATER))
		NOTE(report,
		     "savail takes the dependency for unmet. If it is met already, ask without it.");
	if (order_is_hidden(config) && (report->cause == CAUSE_PRIORITY))
		NOTE(report,
		     "PrivateData=jobs hides the jobs ahead. Slurm's test counts even those that cannot start, so this one may start sooner.");
	if (verdict->found.access.unseen && !config->enforce_part_limits)
		NOTE(report,
		     "The partition's %s may keep the job from ever starting; savail cannot see enough of its group, account or QOS to tell.",
		     verdict->found.access.unseen);
	if (verdict->obstacle.reason && !verdict->obstacle.is_certain)
		NOTE(report, "%s.", verdict->obstacle.reason);
	if ((verdict->outlook != OUTLOOK_NEVER) && verdict->is_heterogeneous &&
	    (config->accounting_storage_enforce & ACCOUNTING_ENFORCE_LIMITS))
		NOTE(report,
		     "savail sets each component against the limits alone. Slurm adds them up for a limit on a user, an account or a QOS, and may refuse the job for that.");
	if ((verdict->outlook != OUTLOOK_NEVER) && !verdict->held.memory.count)
		NOTE(report, "savail cannot tell what the job would hold.");
}

/* Slurm's estimate knows of no hold, dependency or limit. */
static time_t _expected_start(const struct report *report)
{
	const struct verdict *verdict = report->verdict;
	time_t now = verdict->cluster->nodes->last_update;

	if ((report->cause == CAUSE_PREEMPTION) && verdict->found.victims_until)
		return verdict->found.victims_until;
	if (!verdict->slurm.plan || (verdict->outlook != OUTLOOK_LATER) ||
	    (verdict->slurm.plan->start_time <= now) ||
	    (verdict->slurm.plan->start_time > (now + FURTHEST_START_SECONDS)))
		return 0;
	return verdict->slurm.plan->start_time;
}

static void _add_options(json_object *root, const char *key, const char *names)
{
	json_object *array = jsonout_array(root, key);
	char *copy = xstrdup(names), *rest = copy, *name;

	while ((name = strsep(&rest, ",")))
		jsonout_take(array, NULL, xstrdup_printf("--%s", name));
	xfree(copy);
}

static void _fill_node(json_object *item, size_t index, const void *arg)
{
	const struct job_memory *held = arg;

	jsonout_string(item, "name", held->nodes[index]->name);
	jsonout_number(item, "mb", held->shares[index].hold_mb);
	jsonout_number(item, "cpus", held->shares[index].cpus);
}

static void _print_json(const struct report *report)
{
	const struct verdict *verdict = report->verdict;
	const partition_info_t *partition = verdict->found.request.partition;
	json_object *root = jsonout_new(), *notes;
	time_t start = _expected_start(report);

	jsonout_string(root, "starts", outlook_names[verdict->outlook]);
	jsonout_bool(root, "accepted", verdict->accepted);
	jsonout_string(root, "cause", cause_name(report->cause));
	jsonout_number(root, "component",
		       verdict->is_heterogeneous ? verdict->component :
						   NO_VAL64);
	jsonout_string(root, "summary", report->sentence);
	jsonout_string(root, "slurm_error",
		       verdict->slurm.error ?
			       slurm_strerror(verdict->slurm.error) :
			       NULL);
	jsonout_number(root, "expected_start",
		       start ? (uint64_t) start : NO_VAL64);
	jsonout_string(root, "partition", partition ? partition->name : NULL);
	jsonout_string(
		root, "in_force",
		avail_policy_name(cluster_policy(verdict->cluster, partition)));
	limits_add_json(&verdict->found.limits, root);
	_add_options(root, "left_to_slurm", verdict->submission->left_to_slurm);
	_add_options(root, "not_weighed", verdict->submission->unweighed);
	notes = jsonout_array(root, "notes");
	for (int i = 0; i < report->note_count; i++)
		jsonout_string(notes, NULL, report->notes[i]);
	jsonout_number(root, "total_mb",
		       verdict->held.memory.count ?
			       verdict->held.memory.total_mb :
			       NO_VAL64);
	jsonout_bool(root, "exact", verdict->held.is_exact);
	jsonout_lazy_array(root, "nodes", verdict->held.memory.count,
			   _fill_node, &verdict->held.memory);
	jsonout_print(root);
}

static void _print_options(const char *heading, const char *names)
{
	char *copy = xstrdup(names), *rest = copy, *name;

	if (!names)
		return;
	text_print("Note:      %s:", heading);
	while ((name = strsep(&rest, ",")))
		text_print(" --%s", name);
	text_newline();
	xfree(copy);
}

static void _print_request(const struct verdict *verdict)
{
	const struct job_request *request = &verdict->found.request;
	char *memory = job_request_describe(request);
	char *rules =
		cluster_describe_rules(verdict->cluster, request->partition);

	text_line("Partition: %s", request->partition->name);
	text_line("Memory:    %s, under %s", memory, rules);
	limits_print_derivation(request, verdict->held.memory.count ?
						 verdict->held.memory.nodes[0] :
						 NULL);
	xfree(memory);
	xfree(rules);
}

static void _print_held(const struct verdict *verdict)
{
	const struct job_memory *held = &verdict->held.memory;
	struct folding folding = { 0 };

	for (uint32_t i = 0; i < held->count; i++)
		folding_add(
			&folding, held->nodes[i]->name,
			xstrdup_printf("%" PRIu64 " MB, %u CPU%s",
				       held->shares[i].hold_mb,
				       held->shares[i].cpus,
				       (held->shares[i].cpus == 1) ? "" : "s"),
			NULL);
	text_newline();
	text_line("It would hold %" PRIu64 " MB%s, on the nodes that %s:",
		  held->total_mb,
		  verdict->held.is_exact ? "" : " or thereabouts",
		  verdict->held.as_planned ? "Slurm would choose now" :
					     "an idle cluster would give it");
	folding_print(&folding, NULL, NULL);
	folding_free(&folding);
}

static void _print_text(const struct report *report)
{
	const struct verdict *verdict = report->verdict;
	time_t start = _expected_start(report);

	text_paint(COLOUR_BOLD, "%s", report->sentence);
	text_newline();
	text_newline();
	if (verdict->found.request.partition)
		_print_request(verdict);
	if (verdict->slurm.error)
		text_line("Slurm:     %s",
			  slurm_strerror(verdict->slurm.error));
	if (start)
		text_line("Slurm:     StartTime=%s", text_moment(start).text);
	_print_options("Weighed by Slurm's test, but not in the figures",
		       verdict->submission->left_to_slurm);
	_print_options("Not weighed", verdict->submission->unweighed);
	for (int i = 0; i < report->note_count; i++)
		text_line("Note:      %s", report->notes[i]);
	limits_print(&verdict->found.limits);
	if (verdict->held.memory.count)
		_print_held(verdict);
}

static enum exit_status _run(const struct invocation *invocation)
{
	static struct verdict verdict;
	static struct report report = { .verdict = &verdict };

	verdict = components_verdict(
		submission_read(invocation->word_count, invocation->words));
	report.sentence = verdict_sentence(&verdict, &report.cause);
	_take_notes(&report);
	if (invocation->json)
		_print_json(&report);
	else
		_print_text(&report);
	return (verdict.outlook == OUTLOOK_NEVER) ? EXIT_FINDINGS : EXIT_FINE;
}

const struct command fit_command = {
	.name = "fit",
	.summary = "whether a job could run, and what it would hold",
	.operand = "SCRIPT",
	.reads_own_words = true,
	.description =
		"Say, without submitting it, whether a job would be accepted, what it would\n"
		"hold on each node, and whether it could start now. Takes sbatch's options,\n"
		"#SBATCH lines and SBATCH_ variables, and names any that it does not weigh.\n"
		"Exits with 0 if the job can run, now or later, and 1 if it never can.\n",
	.examples =
		"  savail fit job.sh\n"
		"  savail fit -n3 --exclusive --mem-per-cpu=5G\n"
		"  savail fit --json -p long --mem=200G job.sh | jq -r .starts\n",
	.run = _run,
};
