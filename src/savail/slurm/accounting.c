/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Ended jobs, from slurmdbd. */

#include "slurm/accounting.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "avail_math.h"
#include "slurm/stale.h"
#include "util/exit_status.h"

#define FIRST_WINDOW ((time_t) 600)
#define WIDEST_WINDOW ((time_t) 7 * 24 * 3600)
#define JOBS_PER_WINDOW 10000

/* At one second, a step ends before the next starts. */
enum edge_kind {
	STEP_ENDS,
	STEP_STARTS,
	STEP_STARTS_AND_ENDS
};

struct edge {
	time_t when;
	enum edge_kind kind;
	uint64_t bytes;
};

struct edges {
	struct edge *all;
	size_t count;
	uint64_t node_bytes;
};

struct window {
	time_t first, last;
	accounting_visit_f visit;
	void *arg;
};

struct lookup {
	const struct job_id *id;
	const slurmdb_job_rec_t *found;
};

static void *connection;
static list_ptr clusters, tracked_tres;

static bool _is_none(const char *plugin)
{
	return !plugin || strstr(plugin, "/none");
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

const slurmdb_job_rec_t *accounting_find(const struct job_id *id)
{
	static list_ptr jobs;
	slurm_selected_step_t step = {
		.array_task_id = NO_VAL,
		.het_job_offset = id->component,
		.step_id = { .job_id = id->number,
			     .step_id = NO_VAL,
			     .step_het_comp = NO_VAL },
	};
	slurmdb_job_cond_t condition = _condition();
	struct lookup lookup = { .id = id };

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

static int _visit(void *x, void *arg)
{
	const slurmdb_job_rec_t *job = x;
	const struct window *window = arg;

	if ((job->end >= window->first) && (job->end <= window->last) &&
	    accounting_tres(job->tres_alloc_str, TRES_CPU))
		window->visit(job, window->arg);
	return 0;
}

/* Backwards, so that a window widened by idle years meets no busy ones. */
void accounting_each_ended(time_t since, accounting_visit_f visit, void *arg)
{
	struct window window = { .last = time(NULL),
				 .visit = visit,
				 .arg = arg };
	slurmdb_job_cond_t condition = _condition();
	time_t width = FIRST_WINDOW, widest = WIDEST_WINDOW;

	condition.flags |= JOBCOND_FLAG_NO_WHOLE_HETJOB;
	condition.state_list = _final_states();
	while (window.last >= since) {
		list_ptr jobs;

		window.first = MAX(since, window.last - width + 1);
		condition.usage_start = window.first;
		condition.usage_end = window.last;
		if (!(jobs = slurmdb_jobs_get(connection, &condition))) {
			if ((width == 1) ||
			    ((errno != ESLURM_DB_QUERY_TOO_WIDE) &&
			     (errno != ESLURM_RESULT_TOO_LARGE)))
				die("cannot load jobs from accounting: %s",
				    slurm_strerror(errno));
			widest = width /= 2;
			continue;
		}
		list_for_each(jobs, _visit, &window);
		if (list_count(jobs) < (JOBS_PER_WINDOW / 2))
			width = MIN(width * 2, widest);
		else if (list_count(jobs) > JOBS_PER_WINDOW)
			width = MAX(width / 2, 1);
		list_destroy(jobs);
		window.last = window.first - 1;
	}
	list_destroy(condition.state_list);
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

/* Once a step has ended, its total is the sum of its tasks' peaks. */
static int _add_edges(void *x, void *arg)
{
	const slurmdb_step_rec_t *step = x;
	struct edges *edges = arg;
	uint64_t task =
		accounting_tres(step->stats.tres_usage_in_max, TRES_MEM);
	uint64_t bytes = avail_max(
		accounting_tres(step->stats.tres_usage_in_tot, TRES_MEM), task);
	struct edge *next = &edges->all[edges->count++];

	edges->node_bytes =
		avail_max(edges->node_bytes,
			  avail_max(task, bytes / MAX(step->nnodes, 1)));
	*next = (struct edge){ step->start, STEP_STARTS_AND_ENDS, bytes };
	if (step->end > step->start) {
		next->kind = STEP_STARTS;
		edges->all[edges->count++] =
			(struct edge){ step->end, STEP_ENDS, bytes };
	}
	return 0;
}

static int _by_time(const void *x, const void *y)
{
	const struct edge *a = x, *b = y;

	if (a->when != b->when)
		return (a->when > b->when) ? 1 : -1;
	return (int) a->kind - (int) b->kind;
}

struct peak accounting_peak(const slurmdb_job_rec_t *job)
{
	uint64_t nodes = accounting_tres(job->tres_alloc_str, TRES_NODE);
	uint64_t running = 0, most = 0;
	struct edges edges = { 0 };

	if (!job->steps || !list_count(job->steps))
		return (struct peak){ 0 };
	edges.all = xcalloc(list_count(job->steps), 2 * sizeof(*edges.all));
	list_for_each(job->steps, _add_edges, &edges);
	qsort(edges.all, edges.count, sizeof(*edges.all), _by_time);
	for (size_t i = 0; i < edges.count; i++) {
		const struct edge *edge = &edges.all[i];

		if (edge->kind == STEP_ENDS) {
			running = avail_sub(running, edge->bytes);
			continue;
		}
		most = avail_max(most, avail_add(running, edge->bytes));
		if (edge->kind == STEP_STARTS)
			running = avail_add(running, edge->bytes);
	}
	xfree(edges.all);
	return (struct peak){
		.total_mb = accounting_mb(most),
		.node_mb = accounting_mb(avail_max(edges.node_bytes,
						   most / avail_max(nodes, 1))),
	};
}
