/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What savail preview --since prints. */

#include "cmd/preview/columns.h"
#include "cmd/preview/history.h"
#include "slurm/accounting.h"

#define JOBS_LISTED 20
#define HOUR 3600.0

static const struct {
	size_t outcome;
	const char *key;
	const char *label;
} rows[] = {
	{ CHANGE_LESS, "less", "Jobs that would have held less" },
	{ OUTCOME_KILLED, "killed", "  and been killed" },
	{ OUTCOME_MAY_BE_KILLED, "may_be_killed",
	  "  and may have been killed" },
	{ OUTCOME_NO_PEAK, "no_peak", "  and have no peak to go by" },
	{ OUTCOME_UNCERTAIN, "uncertain",
	  "  if an uncertain request is the worse" },
	{ CHANGE_SAME, "same", "Jobs that would have held the same" },
	{ CHANGE_MORE, "more", "Jobs that would have held more" },
	{ CHANGE_NO_FIT, "no_fit", "Jobs that would not have fitted" },
};

static void _add_total(json_object *item, const struct history_total *total)
{
	json_object *under;

	jsonout_number(item, "jobs", total->jobs);
	for (size_t row = 0; row < ARRAY_SIZE(rows); row++) {
		under = jsonout_object(item, rows[row].key);
		for (size_t i = 0; i < AVAIL_POLICY_COUNT; i++)
			jsonout_number(under,
				       avail_policy_name(columns_policies[i]),
				       total->outcomes[columns_policies[i]]
						      [rows[row].outcome]);
	}
	jsonout_number(item, "now_billing_seconds", total->billed_now);
	under = jsonout_object(item, "billing_seconds");
	for (size_t i = 0; i < AVAIL_POLICY_COUNT; i++)
		jsonout_number(under, avail_policy_name(columns_policies[i]),
			       total->billed[columns_policies[i]]);
}

static void _add_policies(json_object *item, const char *key, const bool *which)
{
	json_object *names = jsonout_array(item, key);

	for (size_t i = 0; i < AVAIL_POLICY_COUNT; i++)
		if (which[columns_policies[i]])
			jsonout_string(names, NULL,
				       avail_policy_name(columns_policies[i]));
}

static bool _has_any(const struct history_total *total, size_t outcome)
{
	for (size_t policy = 0; policy < AVAIL_POLICY_COUNT; policy++)
		if (total->outcomes[policy][outcome])
			return true;
	return false;
}

static void _fill_job(json_object *item, size_t index, const void *arg)
{
	const struct killed_job *job = (const struct killed_job *) arg + index;

	jsonout_string(item, "id", job->id);
	jsonout_string(item, "user", job->user);
	jsonout_string(item, "partition", job->partition);
	jsonout_number(item, "peak_mb", job->peak_mb);
	columns_add_holdings(item, &job->holdings);
	_add_policies(item, "killed_under", job->killed);
	_add_policies(item, "may_be_killed_under", job->may_be_killed);
	jsonout_bool(item, "uncertain", job->uncertain);
}

static void _fill_user(json_object *item, size_t index, const void *arg)
{
	const struct history *history = arg;

	jsonout_string(item, "user", history->users[index]->name);
	_add_total(item, history->users[index]);
}

static void _fill_partition(json_object *item, size_t index, const void *arg)
{
	const struct history *history = arg;
	const struct history_total *total = &history->partitions[index].total;

	jsonout_string(item, "partition", total->name);
	jsonout_string(item, "safe",
		       avail_policy_name(history_safe_policy(total)));
	_add_total(item, total);
}

void history_print_json(const struct history *history)
{
	json_object *root = jsonout_new(), *inferred;

	jsonout_number(root, "since", history->since);
	jsonout_lazy_array(root, "jobs", history->killed_count, _fill_job,
			   history->killed);
	jsonout_lazy_array(root, "users", history->user_count, _fill_user,
			   history);
	jsonout_lazy_array(root, "partitions",
			   history->cluster->partitions->record_count,
			   _fill_partition, history);
	_add_total(jsonout_object(root, "total"), &history->all);
	jsonout_number(root, "jobs_without_peak", history->no_peak);
	jsonout_number(root, "whole_node_jobs", history->whole_node);
	inferred = jsonout_object(root, "inferred");
	jsonout_number(inferred, "whole_node", history->whole_node_inferred);
	jsonout_number(inferred, "task_count", history->tasks_assumed);
	jsonout_string(root, "uncertain_advice",
		       _has_any(&history->all, OUTCOME_UNCERTAIN) ?
			       history_certainty_advice(history) :
			       NULL);
	jsonout_number(root, "unknown_jobs", history->left_out);
	jsonout_bool(root, "private", history->is_private);
	jsonout_take(root, "scheduler_parameters", history_parameters(history));
	jsonout_print(root);
}

static void _put_outcomes(struct table *table,
			  const struct history_total *total, size_t outcome)
{
	for (size_t i = 0; i < AVAIL_POLICY_COUNT; i++)
		table_cell(table, "%" PRIu64,
			   total->outcomes[columns_policies[i]][outcome]);
}

static void _print_outcomes(const struct history_total *all)
{
	struct table table = columns_table(&(struct table_column){ " ", 0 }, 1);

	for (size_t row = 0; row < ARRAY_SIZE(rows); row++) {
		table_cell(&table, "%s", rows[row].label);
		_put_outcomes(&table, all, rows[row].outcome);
	}
	columns_print(&table);
}

static void _print_killed_jobs(const struct history *history)
{
	static const struct table_column columns[] = {
		{ "JOB", 0 },
		{ "FATE", 0 },
		{ "USER", 0 },
		{ "PARTITION", 0 },
		{ "peak MB", SCOLS_FL_RIGHT },
		{ "held", SCOLS_FL_RIGHT },
	};
	struct table table = columns_table(columns, ARRAY_SIZE(columns));

	for (size_t i = 0; i < MIN(history->killed_count, JOBS_LISTED); i++) {
		const struct killed_job *job = &history->killed[i];
		bool sure = memchr(job->killed, true, sizeof(job->killed));

		table_cell(&table, "%s", job->id);
		table_cell(&table, "%s%s", sure ? "killed" : "may be killed",
			   job->uncertain ? ", at worst" : "");
		table_cell(&table, "%s", job->user);
		table_cell(&table, "%s", job->partition);
		table_cell(&table, "%" PRIu64, job->peak_mb);
		columns_put_holdings(&table, &job->holdings);
	}
	columns_print(&table);
	if (history->killed_count > JOBS_LISTED)
		text_line("--json lists the other %zu.",
			  history->killed_count - JOBS_LISTED);
}

static void _print_killed_users(const struct history *history)
{
	struct table table =
		columns_table(&(struct table_column){ "KILLED JOBS OF", 0 }, 1);

	for (uint32_t i = 0; i < history->user_count; i++) {
		const struct history_total *user = history->users[i];

		if (_has_any(user, OUTCOME_KILLED)) {
			table_cell(&table, "%s", user->name);
			_put_outcomes(&table, user, OUTCOME_KILLED);
		}
	}
	columns_print(&table);
}

static bool _bill_shifts(const struct history_total *total)
{
	for (size_t policy = 0; policy < AVAIL_POLICY_COUNT; policy++)
		if (total->billed[policy] != total->billed_now)
			return true;
	return false;
}

static void _put_bill(struct table *table, const struct history_total *total)
{
	double now = (double) total->billed_now;

	table_cell(table, "%s", total->name);
	table_cell(table, "%.1f", now / HOUR);
	for (size_t i = 0; i < AVAIL_POLICY_COUNT; i++) {
		double shift =
			(double) total->billed[columns_policies[i]] - now;

		table_cell(table, "%+.1f (%+.0f%%)", shift / HOUR,
			   100 * shift / MAX(now, 1));
	}
}

static void _print_bills(const struct history *history)
{
	static const struct table_column columns[] = {
		{ "BILLING HOURS OF", 0 }, { "as held", SCOLS_FL_RIGHT }
	};
	struct table table;

	if (!_bill_shifts(&history->all)) {
		text_newline();
		text_line("No policy shifts the total bill.");
		return;
	}
	table = columns_table(columns, ARRAY_SIZE(columns));
	for (uint32_t i = 0; i < history->user_count; i++)
		if (_bill_shifts(history->users[i]))
			_put_bill(&table, history->users[i]);
	_put_bill(&table, &history->all);
	columns_print(&table);
}

static void _print_doubts(const struct history *history)
{
	text_newline();
	text_line("Jobs with no recorded peak: %" PRIu64
		  ". A peak is sampled, and can be too low.",
		  history->no_peak);
	text_line("Jobs on whole nodes: %" PRIu64 ". For %" PRIu64
		  " that is inferred from their CPUs.",
		  history->whole_node, history->whole_node_inferred);
	if (accounting_counts_page_cache(history->cluster->config))
		text_line(
			"The peaks of jobacct_gather/cgroup include page cache, which kills no job.");
	if (_has_any(&history->all, OUTCOME_UNCERTAIN)) {
		text_line(
			"Some requests are not known in full, and count by their worse reading.");
		text_line("%s", history_certainty_advice(history));
	}
}

static void _print_partitions(const struct history *history)
{
	static const struct table_column columns[] = {
		{ "PARTITION", 0 },
		{ "JOBS", SCOLS_FL_RIGHT },
		{ "SAFE", 0 },
		{ "BECAUSE", 0 },
	};
	struct table table = { 0 };

	table_add_columns(&table, columns, ARRAY_SIZE(columns));
	for (uint32_t i = 0; i < history->cluster->partitions->record_count;
	     i++) {
		const struct history_total *total =
			&history->partitions[i].total;
		enum avail_policy safe = history_safe_policy(total);
		enum avail_policy next = (safe == AVAIL_POLICY_CAPPED) ?
						 AVAIL_POLICY_REQUESTED :
						 AVAIL_POLICY_STRICT;
		const uint64_t *outcomes = total->outcomes[next];

		table_cell(&table, "%s", total->name);
		table_cell(&table, "%" PRIu64, total->jobs);
		table_cell(&table, "%s", avail_policy_name(safe));
		if (!total->jobs)
			table_cell(&table, "no job to go by");
		else
			table_cell(&table,
				   "%s: %" PRIu64 " less, %" PRIu64
				   " killed, %" PRIu64 " may be, %" PRIu64
				   " no peak, %" PRIu64 " no fit",
				   avail_policy_name(next),
				   outcomes[CHANGE_LESS],
				   outcomes[OUTCOME_KILLED],
				   outcomes[OUTCOME_MAY_BE_KILLED],
				   outcomes[OUTCOME_NO_PEAK],
				   outcomes[CHANGE_NO_FIT]);
	}
	columns_print(&table);
}

void history_print_text(const struct history *history)
{
	char *parameters = history_parameters(history);

	text_line("Jobs that ended since %s: %" PRIu64 ".",
		  text_moment(history->since).text, history->all.jobs);
	if (history->left_out)
		text_line(
			"Left out: %" PRIu64
			" more, whose partition, nodes or memory today's settings do not explain.",
			history->left_out);
	if (history->is_private)
		text_line(
			"Left out: other users' jobs, unless you are an operator (PrivateData).");
	if (history->all.jobs) {
		_print_outcomes(&history->all);
		if (history->killed_count) {
			_print_killed_jobs(history);
			if (_has_any(&history->all, OUTCOME_KILLED))
				_print_killed_users(history);
		}
		_print_bills(history);
		_print_doubts(history);
	}
	_print_partitions(history);
	text_newline();
	text_line("For SchedulerParameters: %s", parameters);
	xfree(parameters);
}
