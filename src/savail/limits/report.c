/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The exceeded limits, with the jobs that count under each. */

#include "avail_math.h"
#include "limits/limits.h"
#include "slurm/job_id.h"
#include "slurm/tres.h"
#include "util/text.h"

#define MOST_JOBS 6

struct holder {
	const job_info_t *job;
	uint64_t amount;
};

struct holders {
	struct holder *list; /* the largest first */
	uint32_t count;
};

static bool _is_under_qos(const struct limits *limits,
			  const struct limit *limit, const job_info_t *job)
{
	const job_info_t *own = limits->request.job;
	const slurmdb_assoc_rec_t *assoc = limits->accounting.assoc;
	const char *names = job->partition;
	const partition_info_t *partition;

	if ((limit->scope == LIMIT_PER_USER) && (job->user_id != own->user_id))
		return false;
	if ((limit->scope == LIMIT_PER_ACCOUNT) &&
	    xstrcasecmp(job->account, assoc ? assoc->acct : own->account))
		return false;
	if (!xstrcasecmp(job->qos, limit->qos->name))
		return true;
	partition = cluster_next_partition(limits->cluster, &names);
	return partition && !xstrcasecmp(partition->qos_char, limit->qos->name);
}

/* Jobs are judged account by account, as the walk to the root is slow. */
struct last_account {
	const char *name;
	bool is_below;
};

static bool _is_under(const struct limits *limits, const struct limit *limit,
		      const job_info_t *job, struct last_account *last)
{
	if (limit->qos)
		return _is_under_qos(limits, limit, job);
	if (limit->assoc->user)
		return job->assoc_id == limit->assoc->id;
	if (xstrcmp(job->account, last->name) != 0) {
		last->name = job->account;
		last->is_below = job_accounting_is_below(
			&limits->accounting, job->account, limit->assoc);
	}
	return last->is_below;
}

static uint64_t _amount(const struct limit *limit, const job_info_t *job,
			time_t now)
{
	if (limit->measure == LIMIT_JOBS_SUBMITTED)
		return IS_JOB_FINISHED(job) ? 0 : job_id_count(job);
	if (!IS_JOB_RUNNING(job) && !IS_JOB_SUSPENDED(job))
		return 0;
	if (!limit->tres)
		return limit->measure == LIMIT_JOBS_RUNNING;
	if (limit->measure == LIMIT_TRES)
		return tres_count(job->tres_alloc_str, limit->tres);
	return avail_mul(tres_count(job->tres_alloc_str, limit->tres),
			 avail_sub(job->end_time, now)) /
	       60;
}

static int _by_account(const void *x, const void *y)
{
	const struct holder *a = x, *b = y;

	return xstrcmp(a->job->account, b->job->account);
}

static int _largest_first(const void *x, const void *y)
{
	const struct holder *a = x, *b = y;

	if (a->amount != b->amount)
		return (a->amount < b->amount) ? 1 : -1;
	return (a->job->job_id > b->job->job_id) -
	       (a->job->job_id < b->job->job_id);
}

static struct holders _holders(const struct limits *limits,
			       const struct limit *limit)
{
	const job_info_msg_t *jobs = limits->cluster->jobs;
	struct holders holders = { 0 };
	struct last_account last = { 0 };
	time_t now = time(NULL);
	uint32_t count = 0;

	if (!limit->used || !jobs)
		return holders;
	holders.list = xcalloc(jobs->record_count + 1, sizeof(*holders.list));
	for (uint32_t i = 0; i < jobs->record_count; i++) {
		const job_info_t *job = &jobs->job_array[i];
		uint64_t amount = _amount(limit, job, now);

		if (amount)
			holders.list[count++] = (struct holder){ job, amount };
	}
	qsort(holders.list, count, sizeof(*holders.list), _by_account);
	for (uint32_t i = 0; i < count; i++)
		if (_is_under(limits, limit, holders.list[i].job, &last))
			holders.list[holders.count++] = holders.list[i];
	qsort(holders.list, holders.count, sizeof(*holders.list),
	      _largest_first);
	return holders;
}

static void _print_holders(const struct limits *limits,
			   const struct limit *limit)
{
	struct holders holders = _holders(limits, limit);
	uint64_t seen = 0;
	char *text = NULL;

	for (uint32_t i = 0; i < holders.count; i++) {
		char *id, *amount;

		seen = avail_add(seen, holders.list[i].amount);
		if (i >= MOST_JOBS)
			continue;
		id = job_id_format(holders.list[i].job);
		amount = limit_amount(limit, holders.list[i].amount);
		xstrfmtcat(text, "%sjob %s", i ? ", " : "", id);
		if (limit->tres)
			xstrfmtcat(text, " (%s)", amount);
		xfree(id);
		xfree(amount);
	}
	if (holders.count > MOST_JOBS)
		xstrfmtcat(text, " and %u more", holders.count - MOST_JOBS);
	if ((seen < limit->used) &&
	    (limits->cluster->config->private_data & PRIVATE_DATA_JOBS) &&
	    ((limit->measure == LIMIT_TRES) ||
	     (limit->measure >= LIMIT_JOBS_RUNNING)))
		xstrfmtcat(text, "%sjobs that you cannot see",
			   text ? ", and " : "");
	if (text)
		text_line("           In use by %s.", text);
	xfree(text);
	xfree(holders.list);
}

void limits_print(const struct limits *limits)
{
	for (uint32_t i = 0; i < limits->count; i++) {
		const struct limit *limit = &limits->exceeded[i];
		char *owner = limit_owner(limits, limit);
		char *value = limit_amount(limit, limit->value);
		char *needed = limit_amount(limit, limit->needed);
		char *used = limit_amount(limit, limit->used);

		text_print("Limit:     %s of %s is %s; this job %s %s",
			   limit->name, owner, value,
			   limit->certain ? "counts for" : "may count for",
			   needed);
		if (limit->scope >= LIMIT_PER_USER)
			text_print(", and others for %s", used);
		text_line(".");
		_print_holders(limits, limit);
		xfree(owner);
		xfree(value);
		xfree(needed);
		xfree(used);
	}
	if (limits->unseen)
		text_line("Note:      %s.", limits->unseen);
}

static void _add_owner(json_object *item, const struct limits *limits,
		       const struct limit *limit)
{
	static const char *const owners[] = {
		[LIMIT_OF_CLUSTER] = "cluster",
		[LIMIT_OF_PARTITION] = "partition",
		[LIMIT_OF_QOS] = "qos",
		[LIMIT_OF_PARTITION_QOS] = "partition-qos",
		[LIMIT_OF_ASSOCIATION] = "association",
	};
	const char *name = NULL;

	if (limit->qos)
		name = limit->qos->name;
	else if (limit->assoc)
		name = limit->assoc->acct;
	else if (limit->owner == LIMIT_OF_PARTITION)
		name = limits->request.partition->name;
	jsonout_string(item, "owner", owners[limit->owner]);
	jsonout_string(item, "owner_name", name);
	jsonout_string(item, "user", limit->assoc ? limit->assoc->user : NULL);
}

void limits_add_json(const struct limits *limits, json_object *parent)
{
	json_object *array = jsonout_array(parent, "limits");

	for (uint32_t i = 0; i < limits->count; i++) {
		const struct limit *limit = &limits->exceeded[i];
		struct holders holders = _holders(limits, limit);
		json_object *item = jsonout_object(array, NULL), *jobs;

		jsonout_string(item, "name", limit->name);
		_add_owner(item, limits, limit);
		jsonout_string(item, "tres", limit->tres);
		jsonout_number(item, "limit", limit->value);
		jsonout_number(item, "asked", limit->asked);
		jsonout_number(item, "needed", limit->needed);
		jsonout_number(item, "used", limit->used);
		jsonout_bool(item, "never", limit->never);
		jsonout_bool(item, "certain", limit->certain);
		jsonout_take(item, "advice", limit_advise(limits, limit));
		jobs = jsonout_array(item, "jobs");
		for (uint32_t j = 0; j < holders.count; j++) {
			json_object *job = jsonout_object(jobs, NULL);

			jsonout_take(job, "id",
				     job_id_format(holders.list[j].job));
			jsonout_number(job, "used", holders.list[j].amount);
		}
		xfree(holders.list);
	}
	jsonout_string(parent, "limits_unseen", limits->unseen);
}
