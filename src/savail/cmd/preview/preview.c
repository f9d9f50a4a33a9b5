/* SPDX-License-Identifier: GPL-2.0-or-later */
/* savail preview: what the jobs would hold under each memory policy. */

#include <stdlib.h>

#include "cmd/preview/columns.h"
#include "cmd/preview/history.h"
#include "slurm/accounting.h"
#include "slurm/controller.h"
#include "slurm/live_peaks.h"
#include "util/command.h"

struct row {
	enum avail_policy in_force;
	const job_info_t *job;
	const char *user;
	struct holdings holdings;
	uint64_t peak_mb; /* zero if not read */
};

struct preview {
	struct cluster_state cluster;
	struct row *rows;
	uint32_t count;
	uint32_t unknown; /* jobs in no partition that the user may see */
	struct totals totals;
	/* Of the started jobs that would hold less: */
	uint32_t peaks_read, peaks_unread;
	uint32_t over_peak[AVAIL_POLICY_COUNT];
};

static const struct {
	const char *key;
	const char *label;
} changes[CHANGE_COUNT] = {
	[CHANGE_LESS] = { "less", "Jobs that would hold less" },
	[CHANGE_SAME] = { "same", "Jobs that would hold the same" },
	[CHANGE_MORE] = { "more", "Jobs that would hold more" },
	[CHANGE_NO_FIT] = { "no_fit", "Jobs that would not fit" },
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
static const char *since_text;

static bool _differs(const struct holdings *holdings)
{
	for (enum avail_policy policy = 0; policy < AVAIL_POLICY_COUNT;
	     policy++)
		if (totals_change(holdings, policy) != CHANGE_SAME)
			return true;
	return false;
}

/* In the first of the job's partitions that it fits. */
static bool _size_job(const struct cluster_state *cluster, struct row *row)
{
	const char *names = row->job->partition;
	const partition_info_t *partition;
	bool known = false;

	while ((partition = cluster_next_partition(cluster, &names))) {
		struct job_request request =
			job_request_read(cluster, row->job, partition);

		known = true;
		row->in_force = request.in_force;
		row->holdings = holdings_of_job(cluster, &request);
		if (row->holdings.now_mb != HOLDINGS_NO_FIT)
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
		if (!_size_job(&preview->cluster, &row)) {
			preview->unknown += job_id_count(row.job);
			continue;
		}
		row.user = totals_add(&preview->totals, row.job, &row.holdings)
				   ->user;
		if (list_all || _differs(&row.holdings))
			preview->rows[preview->count++] = row;
	}
	qsort(preview->rows, preview->count, sizeof(struct row), _by_id);
}

static bool _may_hold_less(const struct row *row)
{
	for (enum avail_policy policy = 0; policy < AVAIL_POLICY_COUNT;
	     policy++)
		if (totals_change(&row->holdings, policy) == CHANGE_LESS)
			return true;
	return false;
}

static bool _is_over_peak(const struct row *row, enum avail_policy policy)
{
	return (totals_change(&row->holdings, policy) == CHANGE_LESS) &&
	       (row->peak_mb > row->holdings.mb[policy]);
}

static void _read_peaks(struct preview *preview)
{
	const job_info_t *jobs[LIVE_PEAKS_MOST_JOBS];
	struct row *rows[LIVE_PEAKS_MOST_JOBS];
	uint64_t mb[LIVE_PEAKS_MOST_JOBS];
	size_t count = 0;

	for (uint32_t i = 0; i < preview->count; i++) {
		struct row *row = &preview->rows[i];

		if (!job_has_started(row->job) || !_may_hold_less(row))
			continue;
		preview->peaks_unread++;
		if ((count < LIVE_PEAKS_MOST_JOBS) &&
		    live_peaks_readable(&preview->cluster, row->job)) {
			rows[count] = row;
			jobs[count++] = row->job;
		}
	}
	if (count)
		live_peaks_read(jobs, mb, count);
	for (size_t i = 0; i < count; i++) {
		rows[i]->peak_mb = mb[i];
		preview->peaks_read += (mb[i] > 0);
		for (enum avail_policy policy = 0; policy < AVAIL_POLICY_COUNT;
		     policy++)
			preview->over_peak[policy] +=
				_is_over_peak(rows[i], policy);
	}
	preview->peaks_unread -= preview->peaks_read;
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

static void _fill_job(json_object *item, size_t index, const void *arg)
{
	const struct row *row = &((const struct row *) arg)[index];

	jsonout_take(item, "id", job_id_format(row->job));
	jsonout_string(item, "name", row->job->name);
	jsonout_string(item, "user", row->user);
	jsonout_string(item, "state", _state(row->job));
	jsonout_number(item, "count", job_id_count(row->job));
	jsonout_string(item, "in_force", avail_policy_name(row->in_force));
	jsonout_number(item, "peak_mb", row->peak_mb ? row->peak_mb : NO_VAL64);
	columns_add_holdings(item, &row->holdings);
}

static void _add_total(json_object *item, const struct total *total)
{
	jsonout_number(item, "jobs", total->jobs);
	columns_add_holdings(item, &total->sum);
	for (enum change change = 0; change < CHANGE_COUNT; change++) {
		json_object *jobs = jsonout_object(item, changes[change].key);

		for (size_t i = 0; i < AVAIL_POLICY_COUNT; i++)
			jsonout_number(
				jobs, avail_policy_name(columns_policies[i]),
				total->changes[columns_policies[i]][change]);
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
	json_object *root = jsonout_new(), *over;

	jsonout_string(
		root, "in_force",
		avail_policy_name(cluster_policy(&preview->cluster, NULL)));
	jsonout_lazy_array(root, "jobs", preview->count, _fill_job,
			   preview->rows);
	jsonout_lazy_array(root, "users", totals->count, _fill_user, totals);
	_add_total(jsonout_object(root, "total"), &totals->all);
	over = jsonout_object(root, "over_peak");
	for (size_t i = 0; i < AVAIL_POLICY_COUNT; i++)
		jsonout_number(over, avail_policy_name(columns_policies[i]),
			       preview->over_peak[columns_policies[i]]);
	jsonout_number(root, "jobs_without_peak", preview->peaks_unread);
	jsonout_number(root, "unknown_jobs", preview->unknown);
	jsonout_bool(root, "hidden_nodes", _hides_nodes(&preview->cluster));
	jsonout_print(root);
}

static void _print_jobs(const struct preview *preview)
{
	struct table table =
		columns_table(job_columns, ARRAY_SIZE(job_columns));

	for (uint32_t i = 0; i < preview->count; i++) {
		const struct row *row = &preview->rows[i];

		table_put(&table, COLOUR_NONE, job_id_format(row->job));
		table_cell(&table, "%s", row->user);
		table_cell(&table, "%s", _state(row->job));
		columns_put_holdings(&table, &row->holdings);
	}
	columns_print(&table);
}

static void _print_users(const struct totals *totals)
{
	struct table table =
		columns_table(user_columns, ARRAY_SIZE(user_columns));

	for (uint32_t i = 0; i <= totals->count; i++) {
		const struct total *total =
			(i < totals->count) ? totals->users[i] : &totals->all;

		table_cell(&table, "%s", total->user);
		table_cell(&table, "%" PRIu64, total->jobs);
		columns_put_holdings(&table, &total->sum);
	}
	columns_print(&table);
}

static void _print_changes(const struct total *all)
{
	struct table table =
		columns_table(change_columns, ARRAY_SIZE(change_columns));

	for (enum change change = 0; change < CHANGE_COUNT; change++) {
		table_cell(&table, "%s", changes[change].label);
		for (size_t i = 0; i < AVAIL_POLICY_COUNT; i++)
			table_cell(&table, "%" PRIu64,
				   all->changes[columns_policies[i]][change]);
	}
	columns_print(&table);
}

static void _print_peaks(const struct preview *preview)
{
	static const struct table_column columns[] = {
		{ "USES MORE THAN IT WOULD HOLD", 0 },
		{ "peak", SCOLS_FL_RIGHT },
		{ "now", SCOLS_FL_RIGHT },
	};
	struct table table = { 0 };

	for (uint32_t i = 0; i < preview->count; i++) {
		const struct row *row = &preview->rows[i];
		bool over = false;

		for (enum avail_policy policy = 0; policy < AVAIL_POLICY_COUNT;
		     policy++)
			over |= _is_over_peak(row, policy);
		if (!over)
			continue;
		if (!table.scols)
			table = columns_table(columns, ARRAY_SIZE(columns));
		table_put(&table, COLOUR_NONE, job_id_format(row->job));
		table_cell(&table, "%" PRIu64, row->peak_mb);
		columns_put_holdings(&table, &row->holdings);
	}
	if (table.scols)
		columns_print(&table);
	if (!preview->peaks_read && !preview->peaks_unread)
		return;
	text_newline();
	if (accounting_gathers(preview->cluster.config))
		text_line(
			"Peaks of running jobs that would hold less: %u read, %u not. A peak can be too low.",
			preview->peaks_read, preview->peaks_unread);
	else
		text_line("No peaks are known: JobAcctGatherType is not set.");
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
	_print_peaks(preview);
}

static time_t _parse_since(void)
{
	time_t since = parse_time(since_text, true);

	if ((since <= 0) || (since > time(NULL)))
		die("--since needs a time in the past, such as 2026-01-31 or now-30days, not \"%s\"",
		    since_text);
	return since;
}

static enum exit_status _run_history(bool json)
{
	static struct cluster_state cluster;
	static struct history history = { .cluster = &cluster };
	const char *trouble;

	if (list_all)
		die("--all does not go with --since");
	history.since = _parse_since();
	cluster.config = controller_config();
	if ((trouble = accounting_connect(cluster.config)))
		die("cannot replay history: %s; without --since, preview shows the present jobs",
		    trouble);
	cluster.partitions = controller_partitions();
	cluster.nodes = controller_nodes();
	history_replay(&history);
	if (json)
		history_print_json(&history);
	else
		history_print_text(&history);
	return history.killed_count ? EXIT_FINDINGS : EXIT_FINE;
}

static enum exit_status _run(const struct invocation *invocation)
{
	static struct preview preview;

	if (since_text)
		return _run_history(invocation->json);
	preview.totals.all.user = "(all)";
	preview.cluster = cluster_load();
	_gather(&preview);
	_read_peaks(&preview);
	if (invocation->json)
		_print_json(&preview);
	else
		_print_text(&preview);
	return preview.totals.stops_fitting ? EXIT_FINDINGS : EXIT_FINE;
}

static const struct command_option options[] = {
	{ "all", 'a', .help = "also list the jobs that would not differ",
	  .flag = &list_all },
	{ "since", 'S', "TIME", "replay the jobs that ended since TIME",
	  .value = &since_text },
	{ 0 },
};

const struct command preview_command = {
	.name = "preview",
	.summary = "what the jobs would hold under each memory policy",
	.description =
		"List the queued and running jobs that would hold more or less memory\n"
		"under cons_tres or a value of cons_avail_memory, with totals by user.\n"
		"Nothing is changed. Exits with 1 if a job would not fit under a policy.\n"
		"With --since, replay accounting instead: which jobs would have been killed,\n"
		"how bills shift, and the policy that is safe for each partition. Exits\n"
		"with 1 if a policy would, or may, have killed a job.\n",
	.examples =
		"  savail preview\n"
		"  savail preview --since=now-30days\n"
		"  savail preview --json | jq '.jobs[] | select(.mb.strict < .now_mb)'\n",
	.options = options,
	.run = _run,
};
