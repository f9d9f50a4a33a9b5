/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeping from cons_tres the nodes that cannot take a job. */

#include "fastpath/closed_nodes.h"
#include "fastpath/preempt_few.h"
#include "fastpath/will_run_window.h"
#include "slurm/cons_tres.h"
#include "slurm/job_fields.h"

/* With fewer than one busy node in this many, a shortlist saves too little. */
#define BUSY_RATIO 8

/*
 * With licences, --switches or a list of node counts, a full node can still
 * change cons_tres's choice. Such jobs are passed through.
 */
static bool _applies(const job_test_t *test)
{
	const job_record_t *job = test->job;
	int offered = bit_set_count(test->nodes);
	int busy = offered - bit_overlap(test->nodes, idle_node_bitmap);

	return (test->mode != SELECT_MODE_TEST_ONLY) &&
	       (busy > (offered / BUSY_RATIO)) && !job->license_list &&
	       !job->req_switch && !compat_lists_node_counts(job) &&
	       !compat_whole_topology(job);
}

/* Whether cons_tres will neither preempt nor look ahead for this question. */
static bool _is_only_about_now(const job_test_t *test)
{
	return !test->candidates && ((test->mode == SELECT_MODE_RUN_NOW) ||
				     (test->job->bit_flags & TEST_NOW_ONLY));
}

/* cons_tres tries this before it preempts or looks ahead. */
static bool _fits_now(const open_nodes_t *open, const job_test_t *test)
{
	job_record_t *job = test->job;
	job_test_t now = *test;
	job_fields_t own;
	int rc;

	if (!open_nodes_likely_enough(open) ||
	    (compat_forecast_span(&test->tail).from > time(NULL)))
		return false;

	now.candidates = NULL;
	own = job_fields_borrow(job, JOB_FIELDS_FLAGS);
	job->bit_flags |= TEST_NOW_ONLY;
	rc = open_nodes_ask(open, &now);
	job_fields_restore(&own);
	return !rc;
}

static bool _answer(open_nodes_t *open, const job_test_t *test, int *rc)
{
	if (_is_only_about_now(test)) {
		*rc = open_nodes_ask(open, test);
		return true;
	}
	if (_fits_now(open, test)) {
		*rc = SLURM_SUCCESS;
		return true;
	}

	/*
	 * To preempt or look ahead, cons_tres copies the usage of each
	 * partition that has a node on offer. So keep one node of each.
	 */
	for (part_res_record_t *part = *cons_tres.partitions; part;
	     part = part->next)
		if (part->row)
			open_nodes_keep_one(open, part->part_ptr->node_bitmap);

	if (test->mode == SELECT_MODE_RUN_NOW) {
		*rc = preempt_few_ask(open, test);
		return true;
	}
	/* Releases differ in whether that flag stops a job with candidates. */
	return !(test->job->bit_flags & TEST_NOW_ONLY) &&
	       will_run_window_answer(open, test, rc);
}

extern bool closed_nodes_answer(const job_test_t *test, int *rc)
{
	open_nodes_t *open;
	bool answered;

	if (!_applies(test))
		return false;
	open = open_nodes_create(test);
	if (!(answered = _answer(open, test, rc)))
		job_test_reset(test, open_nodes_offered(open));
	open_nodes_destroy(open);
	return answered;
}
