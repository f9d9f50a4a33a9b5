/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Getting cons_tres's answer for less work. The plugin is right without it. */

#include "fastpath/answer.h"
#include "fastpath/closed_nodes.h"
#include "fastpath/fastpath.h"
#include "fastpath/few_nodes.h"
#include "fastpath/idle_nodes.h"
#include "fastpath/repeat.h"
#include "slurm/job_fields.h"
#include "slurm/settings.h"

/* On fewer nodes, cons_tres is as quick as we are. */
#define MIN_NODES_WORTHWHILE 8

/* Whether it has settled the question. If so, rc is the result. */
typedef bool (*short_path_f)(const job_test_t *test, int *rc);

/*
 * Whether cons_tres's answer depends on its previous tries. If so, asking it
 * one question more or less could change where the job goes.
 */
static bool _every_try_counts(const job_test_t *test)
{
	return ONE_NODE_GOES_BY_LAST_TRY && (test->max_nodes == 1) &&
	       test->job->gres_list_req;
}

/*
 * With --segment, topology/block counts the nodes of each block that it was
 * offered, so fewer nodes cannot be shown to give the same answer.
 */
static bool _is_on(const job_test_t *test)
{
	return !settings.no_shortlist && !_every_try_counts(test) &&
	       !compat_segment_size(test->job) &&
	       (SHORTLIST_IS_TESTED || settings.shortlist ||
		settings.check_shortlist) &&
	       (bit_set_count(test->nodes) >= MIN_NODES_WORTHWHILE);
}

static bool _ask_about_fewer(const job_test_t *test, int *rc)
{
	int offered = bit_set_count(test->nodes);

	*rc = SLURM_SUCCESS;
	if (!few_nodes_fit(test) && !idle_nodes_place(test) &&
	    !closed_nodes_answer(test, rc))
		return false;

	if (settings_log_shortlists())
		info("%pJ %s from a shortlist of the %d nodes offered",
		     test->job,
		     (test->mode == SELECT_MODE_WILL_RUN) ? "forecast" :
							    "tested",
		     offered);
	return true;
}

/* Ask both ways on the same state. The answer that stands is the long one. */
static int _check(const job_test_t *test, short_path_f short_path,
		  job_test_f long_path)
{
	job_fields_t asked =
		job_fields_borrow(test->job, JOB_FIELDS_START_TIME);
	time_t began = time(NULL);
	bitstr_t *nodes = bit_copy(test->nodes);
	char *quick = NULL, *whole = NULL;
	job_test_t copy = *test;
	int rc;

	/* cons_tres reorders the candidates, so each way needs its own list. */
	if (test->candidates)
		copy.candidates = list_shallow_copy(test->candidates);
	if (short_path(&copy, &rc))
		quick = answer_describe(&copy, rc);
	FREE_NULL_LIST(copy.candidates);

	job_fields_restore(&asked);
	job_test_reset(test, nodes);
	rc = long_path(test);

	/* A forecast depends on the clock. */
	if (quick &&
	    ((test->mode != SELECT_MODE_WILL_RUN) || (time(NULL) == began)) &&
	    xstrcmp(quick, (whole = answer_describe(test, rc))))
		error("%s: the shortlist gave %pJ \"%s\", and cons_tres \"%s\". Set cons_avail_no_shortlist, and report this.",
		      plugin_type, test->job, quick, whole);
	xfree(quick);
	xfree(whole);
	FREE_NULL_BITMAP(nodes);
	return rc;
}

static int _try(const job_test_t *test, short_path_f short_path,
		job_test_f long_path)
{
	int rc;

	if (!_is_on(test))
		return long_path(test);
	if (settings.check_shortlist)
		return _check(test, short_path, long_path);
	return short_path(test, &rc) ? rc : long_path(test);
}

extern int fastpath_forward(const job_test_t *test)
{
	return _try(test, _ask_about_fewer, job_test_forward);
}

extern int fastpath_place(const job_test_t *test, job_test_f place)
{
	int rc;

	if (!repeat_applies(test))
		rc = place(test);
	else if (!test->job->details->share_res && _is_on(test))
		return repeat_ask_first(test, place);
	else
		rc = _try(test, repeat_answer, place);
	repeat_forget();
	return rc;
}
