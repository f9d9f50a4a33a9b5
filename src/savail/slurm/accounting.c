/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Ended jobs, from slurmdbd. */

#include "slurm/accounting.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "avail_math.h"
#include "slurm/conf_guard.h"
#include "slurm/stale.h"
#include "util/exit_status.h"

#define FIRST_WINDOW ((time_t) 600)
#define WIDEST_WINDOW ((time_t) 7 * 24 * 3600)
#define JOBS_PER_WINDOW 10000
#define SCRIPTS_PER_QUERY 200
#define DEFAULT_SAMPLING_SECONDS 30

struct window {
	time_t first, last;
	const slurmdb_job_rec_t **jobs;
	size_t count;
};

struct script_query {
	const slurmdb_job_rec_t *const *jobs;
	char **scripts;
	size_t count;
};

struct lookup {
	const struct job_id *id;
	const slurmdb_job_rec_t *found;
};

static void *connection;
static list_ptr clusters, tracked_tres;

static bool _is_none(const char *plugin)
{
	return !plugin || !*plugin || strstr(plugin, "/none");
}

const char *accounting_connect(const slurm_conf_t *config)
{
	static char *trouble;
	slurmdb_tres_cond_t every = { .count = NO_VAL };

	if (_is_none(config->accounting_storage_type))
		return "this cluster keeps no accounting";
	if (stale_savail())
		return "savail needs a rebuild before it can read accounting";
	if (clusters)
		return trouble;

	clusters = list_create(NULL);
	list_append(clusters, config->cluster_name);
	errno = 0;
	connection = slurmdb_connection_get(NULL);
	if (connection && !errno)
		tracked_tres = slurmdb_tres_get(connection, &every);
	if (!tracked_tres)
		trouble = xstrdup_printf("slurmdbd does not answer (%s)",
					 slurm_strerror(errno));
	return trouble;
}

bool accounting_gathers(const slurm_conf_t *config)
{
	return !_is_none(config->job_acct_gather_type);
}

/* JobAcctGatherFrequency is a bare number of seconds, or has task=SECONDS. */
long accounting_sampling_seconds(const slurm_conf_t *config)
{
	const char *task = xstrcasestr(config->job_acct_gather_freq, "task=");
	const char *text =
		task ? (task + strlen("task=")) : config->job_acct_gather_freq;
	char *end = NULL;
	long seconds = text ? strtol(text, &end, 10) : 0;

	if (!accounting_gathers(config))
		return 0;
	return (end == text) ? DEFAULT_SAMPLING_SECONDS : seconds;
}

bool accounting_counts_page_cache(const slurm_conf_t *config)
{
	return xstrstr(config->job_acct_gather_type, "cgroup") &&
	       !xstrcasestr(config->job_acct_gather_params, "no_file_cache");
}

static int _hides_jobs(void *x, void *key)
{
	const config_key_pair_t *pair = x;

	return !xstrcmp(pair->name, key) && xstrstr(pair->value, "jobs");
}

/* slurmdbd.conf has a PrivateData of its own. */
bool accounting_is_private(const slurm_conf_t *config)
{
	list_ptr settings;
	bool hides;

	if (!getuid() || (getuid() == config->slurm_user_id))
		return false;
	if (!(settings = compat_slurmdbd_config(connection)))
		return true;
	hides = list_find_first(settings, _hides_jobs, "PrivateData");
	list_destroy(settings);
	return hides;
}

static slurmdb_job_cond_t _condition(void)
{
	return (slurmdb_job_cond_t){
		.cluster_list = clusters,
		.db_flags = SLURMDB_JOB_FLAG_NOTSET,
		.flags = JOBCOND_FLAG_DUP | JOBCOND_FLAG_NO_TRUNC |
			 JOBCOND_FLAG_NO_DEFAULT_USAGE,
	};
}

job_info_t accounting_job_info(const slurmdb_job_rec_t *job)
{
	return (job_info_t){
		.job_id = job->jobid,
		.array_job_id = job->array_job_id,
		.array_task_id = job->array_task_id,
		.het_job_id = job->het_job_id,
		.het_job_offset = job->het_job_offset,
		.name = job->jobname,
		.partition = job->partition,
		.job_state = job->state,
	};
}

static int _keep_last(void *x, void *arg)
{
	const slurmdb_job_rec_t *job = x;
	struct lookup *lookup = arg;
	job_info_t info = accounting_job_info(job);

	if (job_id_names(lookup->id, &info) &&
	    (!lookup->found || (job->submit > lookup->found->submit) ||
	     ((job->submit == lookup->found->submit) &&
	      (job->jobid < lookup->found->jobid))))
		lookup->found = job;
	return 0;
}

static slurm_selected_step_t _selected(uint32_t job_id)
{
	return (slurm_selected_step_t){
		.array_task_id = NO_VAL,
		.het_job_offset = NO_VAL,
		.step_id = { .job_id = job_id,
			     .step_id = NO_VAL,
			     .step_het_comp = NO_VAL },
	};
}

const slurmdb_job_rec_t *accounting_find(const struct job_id *id)
{
	static list_ptr jobs;
	slurm_selected_step_t step = _selected(id->number);
	slurmdb_job_cond_t condition = _condition();
	struct lookup lookup = { .id = id };

	step.het_job_offset = id->component;
	if (id->tasks && (id->tasks[1] != '['))
		step.array_task_id = strtoul(id->tasks + 1, NULL, 10);
	condition.flags &= ~JOBCOND_FLAG_NO_DEFAULT_USAGE;
	condition.step_list = list_create(NULL);
	list_append(condition.step_list, &step);
	if ((jobs = slurmdb_jobs_get(connection, &condition)))
		list_for_each(jobs, _keep_last, &lookup);
	list_destroy(condition.step_list);
	return lookup.found;
}

/* Given these, slurmdbd selects jobs by the time of their end. */
static list_ptr _final_states(void)
{
	list_ptr states = list_create(xfree_ptr);

	for (uint32_t state = JOB_COMPLETE; state < JOB_END; state++)
		list_append(states, xstrdup_printf("%u", state));
	list_append(states, xstrdup_printf("%u", (uint32_t) JOB_REQUEUE));
	list_append(states, xstrdup_printf("%u", (uint32_t) JOB_RESIZING));
	return states;
}

static int _keep_if_inside(void *x, void *arg)
{
	const slurmdb_job_rec_t *job = x;
	struct window *window = arg;

	if ((job->end >= window->first) && (job->end <= window->last) &&
	    accounting_tres(job->tres_alloc_str, TRES_CPU))
		window->jobs[window->count++] = job;
	return 0;
}

/* libslurm would print an error for a window that is then simply narrowed. */
static list_ptr _get_quietly(slurmdb_job_cond_t *condition)
{
	list_ptr jobs;
	char *messages;
	int cause;

	conf_guard_begin("cannot load jobs from accounting", false);
	jobs = slurmdb_jobs_get(connection, condition);
	cause = errno;
	messages = conf_guard_take_messages();
	conf_guard_end();
	xfree(messages);
	errno = cause;
	return jobs;
}

/* Backwards, so that a window widened by idle years meets no busy ones. */
void accounting_each_ended(time_t since, accounting_visit_f visit, void *arg)
{
	struct window window = { .last = time(NULL) };
	slurmdb_job_cond_t condition = _condition();
	time_t width = FIRST_WINDOW, widest = WIDEST_WINDOW;

	condition.flags |= JOBCOND_FLAG_NO_WHOLE_HETJOB;
	condition.state_list = _final_states();
	while (window.last >= since) {
		list_ptr jobs;

		window.first = MAX(since, window.last - width + 1);
		condition.usage_start = window.first;
		condition.usage_end = window.last;
		if (!(jobs = _get_quietly(&condition))) {
			if ((width == 1) ||
			    ((errno != ESLURM_DB_QUERY_TOO_WIDE) &&
			     (errno != ESLURM_RESULT_TOO_LARGE)))
				die("cannot load jobs from accounting: %s",
				    slurm_strerror(errno));
			widest = width /= 2;
			continue;
		}
		window.jobs = xcalloc(list_count(jobs) + 1,
				      sizeof(slurmdb_job_rec_t *));
		window.count = 0;
		list_for_each(jobs, _keep_if_inside, &window);
		if (window.count)
			visit(window.jobs, window.count, arg);
		xfree(window.jobs);
		if (list_count(jobs) < (JOBS_PER_WINDOW / 2))
			width = MIN(width * 2, widest);
		else if (list_count(jobs) > JOBS_PER_WINDOW)
			width = MAX(width / 2, 1);
		list_destroy(jobs);
		window.last = window.first - 1;
	}
	list_destroy(condition.state_list);
}

static int _take_script(void *x, void *arg)
{
	const slurmdb_job_rec_t *found = x;
	struct script_query *query = arg;

	for (size_t i = 0; xstrstr(found->script, "#!") && (i < query->count);
	     i++)
		if ((query->jobs[i]->jobid == found->jobid) &&
		    (query->jobs[i]->submit == found->submit) &&
		    !query->scripts[i])
			query->scripts[i] = xstrdup(found->script);
	return 0;
}

void accounting_scripts(const slurmdb_job_rec_t *const *jobs, char **scripts,
			size_t count)
{
	for (size_t first = 0; first < count; first += SCRIPTS_PER_QUERY) {
		struct script_query query = { jobs + first, scripts + first,
					      MIN(count - first,
						  SCRIPTS_PER_QUERY) };
		slurm_selected_step_t ids[SCRIPTS_PER_QUERY];
		slurmdb_job_cond_t condition = _condition();
		list_ptr found;

		condition.flags &= ~JOBCOND_FLAG_NO_DEFAULT_USAGE;
		condition.flags |= JOBCOND_FLAG_SCRIPT | JOBCOND_FLAG_NO_STEP;
		condition.step_list = list_create(NULL);
		for (size_t i = 0; i < query.count; i++) {
			ids[i] = _selected(query.jobs[i]->jobid);
			list_append(condition.step_list, &ids[i]);
		}
		if ((found = _get_quietly(&condition))) {
			list_for_each(found, _take_script, &query);
			list_destroy(found);
		}
		list_destroy(condition.step_list);
	}
}

static int _is_named(void *x, void *key)
{
	const slurmdb_tres_rec_t *tres = x;
	char *name = xstrdup_printf("%s%s%s", tres->type, tres->name ? "/" : "",
				    tres->name ? tres->name : "");
	bool same = !xstrcasecmp(name, key);

	xfree(name);
	return same;
}

uint32_t accounting_tres_id(const char *name)
{
	const slurmdb_tres_rec_t *tres =
		list_find_first(tracked_tres, _is_named, (void *) name);

	return tres ? tres->id : 0;
}

uint64_t accounting_tres(const char *list, uint32_t id)
{
	uint64_t count =
		slurmdb_find_tres_count_in_string((char *) list, (int) id);

	return (count >= NO_CONSUME_VAL64) ? 0 : count;
}
