/* SPDX-License-Identifier: GPL-2.0-or-later */
/* savail preview: what the jobs would hold under each memory policy. */

#include <stdlib.h>

#include "preview/totals.h"
#include "slurm/job_id.h"
#include "util/command.h"
#include "util/jsonout.h"
#include "util/table.h"

struct row {
	enum avail_policy in_force;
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

static const enum avail_policy policies[] = { AVAIL_POLICY_CONS_TRES,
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

/* A column for each policy follows these. */
static const struct table_column job_columns[] = {
	{ "JOB", 0 }, { "USER", 0 }, { "STATE", 0 }, { "now", SCOLS_FL_RIGHT }
};
static const struct table_column user_columns[] = { { "USER", 0 },
						    { "JOBS", SCOLS_FL_RIGHT },
						    { "now", SCOLS_FL_RIGHT } };
static const struct table_column change_columns[] = { { " ", 0 } };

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
		row->in_force = request.in_force;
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
	for (size_t i = 0; i < ARRAY_SIZE(policies); i++)
		jsonout_number(under, avail_policy_name(policies[i]),
			       forecast->mb[policies[i]]);
}

static void _fill_job(json_object *item, size_t index, const void *arg)
{
	const struct row *row = &((const struct row *) arg)[index];

	jsonout_take(item, "id", job_id_format(row->job));
	jsonout_string(item, "name", row->job->name);
	jsonout_string(item, "user", row->user);
	jsonout_string(item, "state", _state(row->job));
	jsonout_number(item, "count", job_id_count(row->job));
	jsonout_string(item, "in_force", avail_policy_name(row->in_force));
	_add_figures(item, &row->forecast);
}

static void _add_total(json_object *item, const struct total *total)
{
	jsonout_number(item, "jobs", total->jobs);
	_add_figures(item, &total->sum);
	for (enum change change = 0; change < CHANGE_COUNT; change++) {
		json_object *jobs = jsonout_object(item, changes[change].key);

		for (size_t i = 0; i < ARRAY_SIZE(policies); i++)
			jsonout_number(jobs, avail_policy_name(policies[i]),
				       total->changes[policies[i]][change]);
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
	json_object *root = jsonout_new();

	jsonout_string(
		root, "in_force",
		avail_policy_name(cluster_policy(&preview->cluster, NULL)));
	jsonout_lazy_array(root, "jobs", preview->count, _fill_job,
			   preview->rows);
	jsonout_lazy_array(root, "users", totals->count, _fill_user, totals);
	_add_total(jsonout_object(root, "total"), &totals->all);
	jsonout_number(root, "unknown_jobs", preview->unknown);
	jsonout_bool(root, "hidden_nodes", _hides_nodes(&preview->cluster));
	jsonout_print(root);
}

static struct table _new_table(const struct table_column *columns, size_t count)
{
	struct table table = { 0 };

	table_add_columns(&table, columns, count);
	for (size_t i = 0; i < ARRAY_SIZE(policies); i++) {
		struct table_column column = { avail_policy_name(policies[i]),
					       SCOLS_FL_RIGHT };

		table_add_columns(&table, &column, 1);
	}
	return table;
}

static void _print_table(struct table *table)
{
	char *text = table_render(table);

	printf("\n%s\n", text);
	free(text);
}

static char *_mb_text(uint64_t mb)
{
	return (mb == FORECAST_NO_FIT) ? xstrdup("no fit") :
					 xstrdup_printf("%" PRIu64, mb);
}

static void _forecast_cells(struct table *table,
			    const struct forecast *forecast)
{
	table_put(table, COLOUR_NONE, _mb_text(forecast->now_mb));
	for (size_t i = 0; i < ARRAY_SIZE(policies); i++) {
		enum change change = totals_change(forecast, policies[i]);

		table_put(table, changes[change].colour,
			  _mb_text(forecast->mb[policies[i]]));
	}
}

static void _print_jobs(const struct preview *preview)
{
	struct table table = _new_table(job_columns, ARRAY_SIZE(job_columns));

	for (uint32_t i = 0; i < preview->count; i++) {
		const struct row *row = &preview->rows[i];

		table_put(&table, COLOUR_NONE, job_id_format(row->job));
		table_cell(&table, "%s", row->user);
		table_cell(&table, "%s", _state(row->job));
		_forecast_cells(&table, &row->forecast);
	}
	_print_table(&table);
}

static void _print_users(const struct totals *totals)
{
	struct table table = _new_table(user_columns, ARRAY_SIZE(user_columns));

	for (uint32_t i = 0; i <= totals->count; i++) {
		const struct total *total =
			(i < totals->count) ? totals->users[i] : &totals->all;

		table_cell(&table, "%s", total->user);
		table_cell(&table, "%" PRIu64, total->jobs);
		_forecast_cells(&table, &total->sum);
	}
	_print_table(&table);
}

static void _print_changes(const struct total *all)
{
	struct table table =
		_new_table(change_columns, ARRAY_SIZE(change_columns));

	for (enum change change = 0; change < CHANGE_COUNT; change++) {
		table_cell(&table, "%s", changes[change].label);
		for (size_t i = 0; i < ARRAY_SIZE(policies); i++)
			table_cell(&table, "%" PRIu64,
				   all->changes[policies[i]][change]);
	}
	_print_table(&table);
}

static void _print_text(const struct preview *preview)
{
	char *rules = cluster_describe_rules(&preview->cluster, NULL);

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
	if (preview->count)
		_print_jobs(preview);
	else
		text_line("Every job would hold the same under each policy.");
	_print_users(&preview->totals);
	_print_changes(&preview->totals.all);
}

static enum status _run(const struct invocation *invocation)
{
	static struct preview preview;

	preview.totals.all.user = "(all)";
	preview.cluster = cluster_load();
	_gather(&preview);
	if (invocation->json)
		_print_json(&preview);
	else
		_print_text(&preview);
	return preview.totals.stops_fitting ? STATUS_FINDINGS : STATUS_FINE;
}

static const struct command_option options[] = {
	{ "all", 'a', .help = "also list the jobs that would not differ",
	  .flag = &list_all },
	{ 0 },
};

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
	.options = options,
	.run = _run,
};
