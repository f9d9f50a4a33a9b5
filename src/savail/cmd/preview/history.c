/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Accounting's ended jobs, replayed under each policy and added up. */

#include "cmd/preview/history.h"

#include <stdlib.h>

#include "avail_math.h"
#include "cmd/preview/past_job.h"
#include "slurm/accounting.h"
#include "slurm/peak.h"
#include "slurm/site.h"
#include "slurm/submission.h"

static int _by_uid(const void *x, const void *y)
{
	uint32_t a = (*(struct history_total *const *) x)->uid;
	uint32_t b = (*(struct history_total *const *) y)->uid;

	return (a > b) - (a < b);
}

/* Accounting still has the name of a user who has left. */
static struct history_total *_user(struct history *history,
				   const slurmdb_job_rec_t *record)
{
	const size_t size = sizeof(struct history_total *);
	struct history_total key = { .uid = record->uid };
	struct history_total *total = &key, **found;

	if (history->user_count &&
	    (found = bsearch(&total, history->users, history->user_count, size,
			     _by_uid)))
		return *found;

	total = xmalloc(sizeof(*total));
	total->uid = record->uid;
	total->name = (record->user && *record->user) ?
			      xstrdup(record->user) :
			      totals_user_name(record->uid);
	xrecalloc(history->users, history->user_count + 1, size);
	history->users[history->user_count++] = total;
	qsort(history->users, history->user_count, size, _by_uid);
	return total;
}

static struct history_partition _partition(const struct cluster_state *cluster,
					   const partition_info_t *info)
{
	struct billing billing = billing_read(cluster->config, info);
	uint32_t *ids = xcalloc(billing.count + 1, sizeof(*ids));

	for (uint32_t i = 0; i < billing.count; i++)
		ids[i] = accounting_tres_id(billing.weights[i].tres);
	return (struct history_partition){ .total.name = info->name,
					   .billing = billing,
					   .billed_ids = ids };
}

/* The billing TRES of a record's AllocTRES, had it held mb. */
static uint64_t _bill(const struct history_partition *partition,
		      const char *tres, uint64_t mb)
{
	struct bill bill = { 0 };

	for (uint32_t i = 0; i < partition->billing.count; i++) {
		uint32_t id = partition->billed_ids[i];

		bill_add(&bill, &partition->billing.weights[i],
			 (id == TRES_MEM) ? mb : accounting_tres(tres, id));
	}
	return bill_total(&bill);
}

/* What becomes of a job under a policy that gives it less. */
static void _judge_less(const slurm_conf_t *config,
			const slurmdb_job_rec_t *record,
			const struct past_job *job, struct peak peak,
			enum avail_policy policy, uint64_t *outcomes)
{
	uint64_t mb = job->holdings.mb[policy];
	bool over = (peak.total_mb > mb) ||
		    (peak.node_mb > job->most_node_mb[policy]);
	/* Accounting does not say on which node a job used its memory. */
	bool may_be_over = (peak.total_mb > job->least_node_mb[policy]) &&
			   (peak.even_mb > mb);

	outcomes[OUTCOME_UNCERTAIN] = job->uncertain;
	if ((job->step_mb > mb) ||
	    (over && !accounting_counts_page_cache(config)))
		outcomes[OUTCOME_KILLED] = 1;
	else if (over || may_be_over || (job->steps_at_once_mb > mb))
		outcomes[OUTCOME_MAY_BE_KILLED] = 1;
	else
		outcomes[OUTCOME_NO_PEAK] =
			!peak.total_mb || !peak_is_sampled(config, record);
}

/* One job as a total of its own. */
static struct history_total _judge(const slurm_conf_t *config,
				   const slurmdb_job_rec_t *record,
				   const struct past_job *job, struct peak peak,
				   const struct history_partition *partition)
{
	const struct holdings *holdings = &job->holdings;
	const char *tres = record->tres_alloc_str;
	struct history_total one = {
		.jobs = 1,
		.billed_now =
			avail_mul(_bill(partition, tres, holdings->now_mb),
				  record->elapsed),
	};

	for (enum avail_policy policy = 0; policy < AVAIL_POLICY_COUNT;
	     policy++) {
		enum change change = totals_change(holdings, policy);
		uint64_t *outcomes = one.outcomes[policy];
		uint64_t mb = holdings->mb[policy];

		outcomes[change] = 1;
		if (change == CHANGE_LESS)
			_judge_less(config, record, job, peak, policy,
				    outcomes);
		if (change == CHANGE_SAME)
			one.billed[policy] = one.billed_now;
		else if (change != CHANGE_NO_FIT)
			one.billed[policy] = avail_mul(
				_bill(partition, tres, mb), record->elapsed);
	}
	return one;
}

static void _add(struct history_total *total, const struct history_total *one)
{
	total->jobs += one->jobs;
	total->billed_now = avail_add(total->billed_now, one->billed_now);
	for (enum avail_policy policy = 0; policy < AVAIL_POLICY_COUNT;
	     policy++) {
		total->billed[policy] =
			avail_add(total->billed[policy], one->billed[policy]);
		for (size_t i = 0; i < OUTCOME_COUNT; i++)
			total->outcomes[policy][i] += one->outcomes[policy][i];
	}
}

static void _keep_if_killed(struct history *history,
			    const slurmdb_job_rec_t *record,
			    const struct history_total *one,
			    struct killed_job job)
{
	size_t count = history->killed_count;
	job_info_t info;
	bool killed = false;

	for (enum avail_policy policy = 0; policy < AVAIL_POLICY_COUNT;
	     policy++) {
		job.killed[policy] = one->outcomes[policy][OUTCOME_KILLED];
		job.may_be_killed[policy] =
			one->outcomes[policy][OUTCOME_MAY_BE_KILLED];
		killed |= job.killed[policy] || job.may_be_killed[policy];
	}
	if (!killed)
		return;
	if (!(count & (count - 1))) /* doubles at each power of two */
		xrecalloc(history->killed, MAX(2 * count, 1), sizeof(job));
	info = accounting_job_info(record);
	job.id = job_id_format(&info);
	history->killed[history->killed_count++] = job;
}

static const partition_info_t *_partition_of(const struct history *history,
					     const slurmdb_job_rec_t *record)
{
	const char *names = record->partition;

	return cluster_next_partition(history->cluster, &names);
}

static bool _size(const struct history *history,
		  const slurmdb_job_rec_t *record,
		  const struct past_options *options, struct past_job *job)
{
	const partition_info_t *info = _partition_of(history, record);

	return info &&
	       past_job_size(history->cluster, info, record, options, job);
}

static void _count(struct history *history, const slurmdb_job_rec_t *record,
		   const struct past_job *job)
{
	const struct cluster_state *cluster = history->cluster;
	const partition_info_t *info = _partition_of(history, record);
	struct history_partition *partition =
		&history->partitions[info -
				     cluster->partitions->partition_array];
	struct history_total *user = _user(history, record);
	struct peak peak = peak_of_job(record);
	struct history_total one =
		_judge(cluster->config, record, job, peak, partition);

	_add(&history->all, &one);
	_add(&partition->total, &one);
	_add(user, &one);
	_keep_if_killed(history, record, &one,
			(struct killed_job){ .user = user->name,
					     .partition = info->name,
					     .peak_mb = peak.total_mb,
					     .holdings = job->holdings,
					     .uncertain = job->uncertain });
	history->no_peak += !peak.total_mb;
	history->whole_node += job->whole_node;
	history->whole_node_inferred += job->whole_node_inferred;
	history->tasks_assumed += job->tasks_assumed;
}

/*
 * Count the jobs, by their command lines and by scripts unless that is NULL.
 * Without scripts, a job whose answer depends on a stored one goes to later.
 */
static size_t _count_all(struct history *history,
			 const slurmdb_job_rec_t *const *records,
			 char **scripts, size_t count,
			 const slurmdb_job_rec_t **later)
{
	bool stored = history->cluster->config->conf_flags & CONF_FLAG_SJS;
	struct past_submission *all = xcalloc(count + 1, sizeof(*all));
	size_t waiting = 0;

	/* A component's options cannot be told from those of the others. */
	for (size_t i = 0; i < count; i++)
		all[i] = (struct past_submission){
			.line = records[i]->het_job_id ?
					NULL :
					records[i]->submit_line,
			.script = scripts ? scripts[i] : NULL
		};
	past_options_read(all, count);
	for (size_t i = 0; i < count; i++) {
		struct past_job job;

		if (!_size(history, records[i], &all[i].options, &job))
			history->left_out++;
		else if (later && stored && job.uncertain &&
			 all[i].options.batch)
			later[waiting++] = records[i];
		else
			_count(history, records[i], &job);
	}
	xfree(all);
	return waiting;
}

static void _replay(const slurmdb_job_rec_t *const *records, size_t count,
		    void *history)
{
	const slurmdb_job_rec_t **later =
		xcalloc(count, sizeof(slurmdb_job_rec_t *));
	size_t waiting = _count_all(history, records, NULL, count, later);
	char **scripts = xcalloc(waiting + 1, sizeof(*scripts));

	accounting_scripts(later, scripts, waiting);
	_count_all(history, later, scripts, waiting, NULL);
	for (size_t i = 0; i < waiting; i++)
		xfree(scripts[i]);
	xfree(scripts);
	xfree(later);
}

void history_replay(struct history *history)
{
	const struct cluster_state *cluster = history->cluster;
	uint32_t count = cluster->partitions->record_count;

	history->all.name = "(all)";
	history->is_private = accounting_is_private(cluster->config);
	history->partitions = xcalloc(count + 1, sizeof(*history->partitions));
	for (uint32_t i = 0; i < count; i++)
		history->partitions[i] = _partition(
			cluster, &cluster->partitions->partition_array[i]);
	submission_load_parser();
	accounting_each_ended(history->since, _replay, history);
}

static bool _is_safe(const uint64_t *outcomes)
{
	return !outcomes[OUTCOME_KILLED] && !outcomes[OUTCOME_MAY_BE_KILLED] &&
	       !outcomes[OUTCOME_NO_PEAK] && !outcomes[CHANGE_NO_FIT];
}

const char *history_certainty_advice(const struct history *history)
{
	const slurm_conf_t *config = history->cluster->config;

	if (!(config->conf_flags & CONF_FLAG_SJS))
		return "With AccountingStoreFlags=job_script, savail can read the #SBATCH lines of later jobs.";
	if (config->job_submit_plugins || site_has_other_filters(config))
		return "JobSubmitPlugins or CliFilterPlugins may have set their memory or tasks, and no setting records that.";
	return "Only an operator can read other users' scripts, and only those since AccountingStoreFlags=job_script was set.";
}

enum avail_policy history_safe_policy(const struct history_total *total)
{
	const uint64_t *requested = total->outcomes[AVAIL_POLICY_REQUESTED];
	const uint64_t *strict = total->outcomes[AVAIL_POLICY_STRICT];

	if (!total->jobs || !_is_safe(requested))
		return AVAIL_POLICY_CAPPED;
	if (_is_safe(strict) &&
	    ((strict[CHANGE_LESS] > requested[CHANGE_LESS]) ||
	     (strict[CHANGE_MORE] < requested[CHANGE_MORE])))
		return AVAIL_POLICY_STRICT;
	return AVAIL_POLICY_REQUESTED;
}

static void _add_override(char **text, enum avail_policy policy,
			  const char *name)
{
	char *token = xstrdup_printf("cons_avail_memory=%s@",
				     avail_policy_name(policy));
	struct avail_override override = { 0 };
	size_t name_at = strlen(token);
	char *respelt = NULL;

	for (; *name; name++)
		xstrfmtcat(token, (*name == '%') ? "%%%02X" : "%c", *name);
	override.token = token;
	override.length = strlen(token);
	override.name = token + name_at;
	if (avail_override_clash(&override) &&
	    !(respelt = avail_override_respell(&override)))
		die("out of memory");
	xstrfmtcat(*text, ",%s", respelt ? respelt : token);
	free(respelt);
	xfree(token);
}

/* capped stays the default, for the partitions that history says nothing of. */
char *history_parameters(const struct history *history)
{
	char *text = xstrdup("cons_avail_memory=capped");

	for (uint32_t i = 0; i < history->cluster->partitions->record_count;
	     i++) {
		const struct history_total *total =
			&history->partitions[i].total;
		enum avail_policy policy = history_safe_policy(total);

		if (policy != AVAIL_POLICY_CAPPED)
			_add_override(&text, policy, total->name);
	}
	return text;
}
