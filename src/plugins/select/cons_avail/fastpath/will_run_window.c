/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How far ahead cons_tres has to look for a forecast. */

#include "fastpath/will_run_window.h"
#include "slurm/nodes.h"

/* cons_tres's first batch spans up to a minute, and each next twice as long. */
#define FIRST_BATCH_SECONDS 60

/* When the first and the last job on a node end; zero if it has none. */
typedef struct {
	time_t first;
	time_t last;
	bool doubtful; /* cons_tres may take it for free before then */
} ends_t;

static int _note_end(void *x, void *arg)
{
	job_record_t *job = x;
	ends_t *ends = arg;

	if ((!IS_JOB_RUNNING(job) && !IS_JOB_SUSPENDED(job)) ||
	    !job->node_bitmap || !job->end_time)
		return 0;
	for_each_node(index, job->node_bitmap) {
		if (!ends[index].first || (job->end_time < ends[index].first))
			ends[index].first = job->end_time;
		ends[index].last = MAX(ends[index].last, job->end_time);
		/*
		 * A component may be removed with its leader, and the cores of
		 * a resumed job may have been freed with another job's.
		 */
		ends[index].doubtful |= job->het_job_id || job->suspend_time;
	}
	return 0;
}

/* The least time by which count have passed. Bisects, to spare a sort. */
static time_t _kth_earliest(const time_t *times, uint32_t total, uint32_t count)
{
	time_t low = times[0], high = times[0];

	for (uint32_t i = 1; i < total; i++) {
		low = MIN(low, times[i]);
		high = MAX(high, times[i]);
	}
	/* This is only a guess, and need not be finer than a batch. */
	while ((high - low) > (FIRST_BATCH_SECONDS / 2)) {
		time_t middle = low + ((high - low) / 2);
		uint32_t passed = 0;

		for (uint32_t i = 0; (i < total) && (passed < count); i++)
			passed += (times[i] <= middle);
		if (passed >= count)
			high = middle;
		else
			low = middle;
	}
	return high;
}

/* When enough nodes are clear, or zero if there are too few. */
static time_t _clear_time(const ends_t *ends, bitstr_t *suitable,
			  uint32_t count)
{
	time_t *times = xcalloc(node_record_count, sizeof(*times));
	time_t now = time(NULL), clear = 0;
	uint32_t total = 0;

	for_each_node(index, suitable)
		times[total++] = MAX(ends[index].last, now);
	if (total && (total >= count))
		clear = _kth_earliest(times, total, count);
	xfree(times);
	return clear;
}

/* The first end after the batch that clears enough nodes, or zero. */
static time_t _window_end(const job_test_t *test, const ends_t *ends,
			  time_t clear)
{
	forecast_span_t span = compat_forecast_span(&test->tail);
	time_t earliest, window_end = 0, batch_end;

	earliest = clear = MAX(clear, span.from);

	for_each_node(index, test->nodes)
		if (ends[index].first)
			earliest = MIN(earliest, ends[index].first);
	batch_end = clear + (clear - earliest) + FIRST_BATCH_SECONDS;
	if (span.until)
		batch_end = MIN(batch_end,
				MAX(span.until, MAX(span.from, time(NULL))));

	for_each_node(index, test->nodes)
		if ((ends[index].first > batch_end) &&
		    (!window_end || (ends[index].first < window_end)))
			window_end = ends[index].first;
	return window_end;
}

extern time_t will_run_window_narrow(const job_test_t *test, bitstr_t *suitable,
				     uint32_t count)
{
	ends_t *ends = xcalloc(node_record_count, sizeof(*ends));
	time_t clear, window_end = 0;

	list_for_each(job_list, _note_end, ends);
	if ((clear = _clear_time(ends, suitable, count)))
		window_end = _window_end(test, ends, clear);

	if (window_end)
		for_each_node(index, test->nodes)
			if ((ends[index].first > window_end) &&
			    !ends[index].doubtful &&
			    node_record_table_ptr[index]->run_job_cnt)
				bit_clear(test->nodes, index);
	xfree(ends);
	return window_end;
}
