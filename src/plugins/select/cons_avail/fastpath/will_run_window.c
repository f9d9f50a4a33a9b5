/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A forecast, on the nodes that can open within a window of time. */

#include <stdlib.h>

#include "fastpath/node_need.h"
#include "fastpath/will_run_window.h"
#include "slurm/job_fields.h"

/*
 * cons_tres removes jobs in batches of time, which start at this length and
 * double. If a site has changed that, the window is a worse guess, but the
 * answer is the same.
 */
#define BATCH_SECONDS 30
#define MAX_TRIES 2

typedef struct {
	time_t end; /* no later than cons_tres takes it to be */
	job_record_t *job;
	bool must_overlap; /* keep one of its nodes on offer */
} job_end_t;

typedef struct {
	open_nodes_t *open;
	const job_test_t *test;
	job_end_t *staying; /* the jobs that end after the window, unsorted */
	uint32_t count;
	uint32_t *candidate_ids; /* sorted */
	uint32_t candidate_count;
	time_t from; /* cons_tres takes earlier jobs to have ended */
	time_t until; /* cons_tres never removes later jobs */
	time_t base; /* when the first batch starts */
	time_t length;
	bool owns_topology; /* a job holds switches, and not just its nodes */
} window_t;

static int _compare_ids(const void *x, const void *y)
{
	uint32_t one = *(const uint32_t *) x, other = *(const uint32_t *) y;

	return (one > other) - (one < other);
}

static int _note_candidate(void *job, void *arg)
{
	window_t *window = arg;

	window->candidate_ids[window->candidate_count++] =
		((job_record_t *) job)->job_id;
	return 0;
}

static void _note_candidates(window_t *window, list_t *candidates)
{
	window->candidate_ids =
		xcalloc(list_count(candidates) + 1, sizeof(uint32_t));
	list_for_each(candidates, _note_candidate, window);
	qsort(window->candidate_ids, window->candidate_count, sizeof(uint32_t),
	      _compare_ids);
}

static bool _is_candidate(const window_t *window, const job_record_t *job)
{
	return window->candidate_count &&
	       bsearch(&job->job_id, window->candidate_ids,
		       window->candidate_count, sizeof(uint32_t), _compare_ids);
}

static int _note_job(void *x, void *arg)
{
	job_record_t *job = x;
	window_t *window = arg;
	bool is_candidate, must_overlap;
	time_t end;

	if ((!IS_JOB_RUNNING(job) && !IS_JOB_SUSPENDED(job)) ||
	    !job->node_bitmap || !job->end_time)
		return 0;
	is_candidate = _is_candidate(window, job);
	/* A component may be removed with its leader. */
	end = (is_candidate || job->het_job_id) ? 0 : compat_earliest_end(job);
	/*
	 * Even a job that is only on closed nodes changes how cons_tres packs
	 * the other jobs into rows. Where rows matter, cons_tres has to see it.
	 */
	must_overlap = job->het_job_id ||
		       (!is_candidate && (job->end_time >= window->from)) ||
		       node_need_goes_by_rows(window->test->job);
	window->staying[window->count++] =
		(job_end_t){ end, job, must_overlap };
	window->until = MAX(window->until, end);
	window->owns_topology |= compat_whole_topology(job);
	return 0;
}

static void _extend(window_t *window, time_t end)
{
	for (uint32_t i = window->count; i--;) {
		job_end_t each = window->staying[i];

		if (each.end > end)
			continue;
		window->staying[i] = window->staying[--window->count];
		open_nodes_remove_job(window->open, each.job);
		if (each.must_overlap)
			open_nodes_keep_one(window->open,
					    each.job->node_bitmap);
	}
}

/* The next end that cons_tres would take note of. */
static time_t _next_end(const window_t *window, time_t after)
{
	time_t next = window->until;

	for (uint32_t i = 0; i < window->count; i++) {
		const job_end_t *each = &window->staying[i];

		if ((each->end > after) && (each->end < next) &&
		    bit_overlap_any(each->job->node_bitmap,
				    open_nodes_offered(window->open)))
			next = each->end;
	}
	return next;
}

/*
 * Extend the window past the batch after which the job is likely to fit.
 * Returns the window's end.
 */
static time_t _guess_end(window_t *window)
{
	time_t end;

	do {
		end = MIN(window->base + window->length, window->until);
		window->length *= 2;
		_extend(window, end);
	} while ((end < window->until) &&
		 !(open_nodes_likely_enough(window->open) &&
		   (FORECAST_TELLS_LAST_END ||
		    open_nodes_are_most(window->open))));

	/*
	 * A batch can include one job that ends after it, and the answer stands
	 * only before the window's last job. So add two.
	 */
	end = _next_end(window, _next_end(window, end));
	_extend(window, end);
	return end;
}

static bool _answer(window_t *window, int *rc)
{
	job_record_t *job = window->test->job;
	time_t first;

	_extend(window, window->from);
	first = _next_end(window, window->from);
	window->base = first + BATCH_SECONDS - (first % BATCH_SECONDS);
	window->length = BATCH_SECONDS;

	for (int try = 0; try < MAX_TRIES; try++) {
		time_t end = _guess_end(window);
		bool covers_all = (end >= window->until);
		job_fields_t asked;

		if (!covers_all && open_nodes_are_most(window->open))
			break;
		asked = job_fields_borrow(job, JOB_FIELDS_START_TIME);
		*rc = open_nodes_ask(window->open, window->test);
		if (covers_all || (FORECAST_TELLS_LAST_END && !*rc &&
				   (job->start_time < end))) {
			job_fields_keep(&asked);
			return true;
		}
		job_fields_restore(&asked);
		window->length *= 2;
	}
	return false;
}

extern bool will_run_window_answer(open_nodes_t *open, const job_test_t *test,
				   int *rc)
{
	forecast_span_t span = compat_forecast_span(&test->tail);
	window_t window = { .open = open, .test = test, .from = span.from };
	bool answered;

	if (!FORECAST_TELLS_LAST_END && !span.until)
		return false;

	window.staying = xmalloc_nz((list_count(job_list) + 1) *
				    sizeof(*window.staying));
	if (test->candidates)
		_note_candidates(&window, test->candidates);
	list_for_each(job_list, _note_job, &window);
	if (span.until)
		window.until = MIN(window.until, span.until);

	answered = !window.owns_topology && _answer(&window, rc);
	xfree(window.candidate_ids);
	xfree(window.staying);
	return answered;
}
