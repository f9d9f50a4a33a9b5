/* SPDX-License-Identifier: GPL-2.0-or-later */
/* savail preview: what the jobs would hold under each memory policy. */

#include <stdlib.h>

#include "util/command.h"
#include "slurm/job_id.h"
#include "util/jsonlazy.h"
#include "preview/totals.h"
#include "util/text.h"

#define JOB_WIDTH 9
#define TOTAL_WIDTH 11

struct row {
	const job_info_t *job;
	const char *user;
	struct forecast forecast;
};

struct preview {
	struct cluster_state cluster;
	struct row *rows;
	uint32_t count;
	uint32_t unknown; /* jobs in no partition that the user may see */
	struct totals totals;
};

static const enum avail_policy columns[] = { AVAIL_POLICY_CONS_TRES,
					     AVAIL_POLICY_REQUESTED,
					     AVAIL_POLICY_STRICT,
					     AVAIL_POLICY_CAPPED };

static const struct {
	const char *key;
	const char *label;
	enum colour colour;
} changes[CHANGE_COUNT] = {
	[CHANGE_LESS] = { "less", "Jobs that would hold less", COLOUR_GREEN },
	[CHANGE_SAME] = { "same", "Jobs that would hold the same",
			  COLOUR_NONE },
	[CHANGE_MORE] = { "more", "Jobs that would hold more", COLOUR_YELLOW },
	[CHANGE_NO_FIT] = { "no_fit", "Jobs that would not fit", COLOUR_RED },
};

static bool list_all;

static bool _differs(const struct forecast *forecast)
{
	for (enum avail_policy policy = 0; policy < AVAIL_POLICY_COUNT;
	     policy++)
		if (totals_change(forecast, policy) != CHANGE_SAME)
			return true;
	return false;
}

/* In the first of the job's partitions that it fits. */
static bool _forecast(const struct cluster_state *cluster, struct row *row)
{
	const char *names = row->job->partition;
	const partition_info_t *partition;
	bool known = false;

	while ((partition = cluster_next_partition(cluster, &names))) {
		struct job_request request =
			job_request_read(cluster, row->job, partition);

		known = true;
		row->forecast = forecast_job(cluster, &request);
		if (row->forecast.now_mb != FORECAST_NO_FIT)
			break;
	}
	return known;
}

static int _by_id(const void *x, const void *y)
{
	uint32_t a = ((const struct row *) x)->job->job_id;
	uint32_t b = ((const struct row *) y)->job->job_id;

	return (a > b) - (a < b);
}

static void _gather(struct preview *preview)
{
	const job_info_msg_t *jobs = preview->cluster.jobs;

	preview->rows = xcalloc(jobs->record_count + 1, sizeof(struct row));
	for (uint32_t i = 0; i < jobs->record_count; i++) {
		struct row row = { .job = &jobs->job_array[i] };

		if (!IS_JOB_PENDING(row.job) && !job_has_started(row.job))
			continue;
		if (!_forecast(&preview->cluster, &row)) {
			preview->unknown += job_id_count(row.job);
			continue;
		}
		row.user = totals_add(&preview->totals, row.job, &row.forecast)
				   ->user;
		if (list_all || _differs(&row.forecast))
			preview->rows[preview->count++] = row;
	}
	qsort(preview->rows, preview->count, sizeof(struct row), _by_id);
}

static bool _hides_nodes(const struct cluster_state *cluster)
{
	for (uint32_t i = 0; i < cluster->partitions->record_count; i++)
		if (cluster_hidden_nodes(
			    cluster, &cluster->partitions->partition_array[i]))
			return true;
	return false;
}

static const char *_state(const job_info_t *job)
{
	return slurm_job_state_string(job->job_state & JOB_STATE_BASE);
}

static void _add_figures(json_object *item, const struct forecast *forecast)
{
	json_object *under;

	jsonout_number(item, "now_mb", forecast->now_mb);
	under = jsonout_object(item, "mb");
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		jsonout_number(under, avail_policy_name(columns[i]),
			       forecast->mb[columns[i]]);
}

static void _fill_job(json_object *item, size_t index, const void *arg)
{
	const struct row *row = &((const struct row *) arg)[index];
	char *id = job_id_format(row->job);

	jsonout_string(item, "id", id);
	jsonout_string(item, "name", row->job->name);
	jsonout_string(item, "user", row->user);
	jsonout_string(item, "state", _state(row->job));
	jsonout_number(item, "count", job_id_count(row->job));
	_add_figures(item, &row->forecast);
	xfree(id);
}

static void _add_total(json_object *item, const struct total *total)
{
	jsonout_number(item, "jobs", total->jobs);
	_add_figures(item, &total->sum);
	for (enum change change = 0; change < CHANGE_COUNT; change++) {
		json_object *jobs = jsonout_object(item, changes[change].key);

		for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
			jsonout_number(jobs, avail_policy_name(columns[i]),
				       total->changes[columns[i]][change]);
	}
}

static void _fill_user(json_object *item, size_t index, const void *arg)
{
	const struct total *total = ((const struct totals *) arg)->users[index];

	jsonout_string(item, "user", total->user);
	_add_total(item, total);
}

static void _print_json(const struct preview *preview)
{
	const struct totals *totals = &preview->totals;
	struct jsonlazy jobs = { preview->count, _fill_job, preview->rows };
	struct jsonlazy users = { totals->count, _fill_user, totals };
	json_object *root = jsonout_new();

	jsonout_string(root, "in_force",
		       avail_policy_name(preview->cluster.in_force));
	jsonlazy_array(root, "jobs", &jobs);
	jsonlazy_array(root, "users", &users);
	_add_total(jsonout_object(root, "total"), &totals->all);
	jsonout_number(root, "unknown_jobs", preview->unknown);
	jsonout_bool(root, "hidden_nodes", _hides_nodes(&preview->cluster));
	jsonout_print(root);
}

static void _print_heading(const char *start, int width)
{
	text_newline();
	text_paint(COLOUR_BOLD, "%s %*s", start, width, "now");
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		text_paint(COLOUR_BOLD, " %*s", width,
			   avail_policy_name(columns[i]));
	text_newline();
}

static void _print_mb(enum colour colour, uint64_t mb, int width)
{
	if (mb == FORECAST_NO_FIT)
		text_paint(colour, " %*s", width, "no fit");
	else
		text_paint(colour, " %*" PRIu64, width, mb);
}

static void _print_figures(const struct forecast *forecast, int width)
{
	_print_mb(COLOUR_NONE, forecast->now_mb, width);
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		_print_mb(changes[totals_change(forecast, columns[i])].colour,
			  forecast->mb[columns[i]], width);
	text_newline();
}

static void _print_jobs(const struct preview *preview)
{
	if (!preview->count) {
		text_line("Every job would hold the same under each policy.");
		return;
	}
	_print_heading("JOB         USER     STATE    ", JOB_WIDTH);
	for (uint32_t i = 0; i < preview->count; i++) {
		const struct row *row = &preview->rows[i];
		char *id = job_id_format(row->job);

		text_print("%-11s %-8s %-9s", id, row->user, _state(row->job));
		_print_figures(&row->forecast, JOB_WIDTH);
		xfree(id);
	}
}

static void _print_total(const char *name, const struct total *total)
{
	text_print("%-13s %6" PRIu64, name, total->jobs);
	_print_figures(&total->sum, TOTAL_WIDTH);
}

static void _print_totals(const struct totals *totals)
{
	_print_heading("USER            JOBS", TOTAL_WIDTH);
	for (uint32_t i = 0; i < totals->count; i++)
		_print_total(totals->users[i]->user, totals->users[i]);
	_print_total("(all)", &totals->all);

	text_newline();
	for (enum change change = 0; change < CHANGE_COUNT; change++) {
		text_print("%-32s", changes[change].label);
		for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
			text_print(" %*" PRIu64, TOTAL_WIDTH,
				   totals->all.changes[columns[i]][change]);
		text_newline();
	}
}

static void _print_text(const struct preview *preview)
{
	char *rules = cluster_describe_rules(&preview->cluster);

	text_line("In force: %s.", rules);
	xfree(rules);
	if (_hides_nodes(&preview->cluster))
		text_line(
			"Left out: the CLOUD or FUTURE nodes that Slurm hides.");
	if (preview->unknown)
		text_line(
			"Left out: %u jobs in partitions that you cannot see.",
			preview->unknown);
	if (!preview->totals.count) {
		text_line("No job is queued or running.");
		return;
	}
	text_line("MB over all of a job's nodes; estimates for pending jobs.");
	_print_jobs(preview);
	_print_totals(&preview->totals);
}

static enum status _run(const struct invocation *invocation)
{
	static struct preview preview;
	const struct total *all = &preview.totals.all;

	preview.cluster = cluster_load();
	_gather(&preview);
	if (invocation->json)
		_print_json(&preview);
	else
		_print_text(&preview);

	for (enum avail_policy policy = 0; policy < AVAIL_POLICY_CONS_TRES;
	     policy++)
		if (all->changes[policy][CHANGE_NO_FIT])
			return STATUS_FINDINGS;
	return STATUS_FINE;
}

const struct command preview_command = {
	.name = "preview",
	.summary = "what the jobs would hold under each memory policy",
	.description =
		"List the queued and running jobs that would hold more or less memory\n"
		"under cons_tres or a value of cons_avail_memory, with totals by user.\n"
		"Nothing is changed. Exits with 1 if a job would not fit under a policy.\n",
	.examples =
		"  savail preview\n"
		"  savail preview --json | jq '.jobs[] | select(.mb.strict < .now_mb)'\n",
	.options =
		(const struct command_option[]){
			{ .name = "all",
			  .letter = 'a',
			  .help = "also list the jobs that would not differ",
			  .flag = &list_all },
			{ 0 } },
	.run = _run,
};
