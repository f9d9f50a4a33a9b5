/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Getting cons_tres's answer for less work. The plugin is right without it. */

#include "fastpath/answer.h"
#include "fastpath/closed_nodes.h"
#include "fastpath/fastpath.h"
#include "fastpath/few_nodes.h"
#include "fastpath/shortlist.h"
#include "slurm/settings.h"

/* On fewer nodes, cons_tres is as quick as we are. */
#define MIN_NODES_WORTHWHILE 8

static bool _is_on(void)
{
	return !settings.no_shortlist &&
	       (SHORTLIST_IS_TESTED || settings.shortlist ||
		settings.check_shortlist);
}

/* Whether a shorter question settled it. If so, rc is the result. */
static bool _answer(const job_test_t *test, int offered, int *rc)
{
	*rc = SLURM_SUCCESS;
	if (!few_nodes_fit(test) && !shortlist_place(test) &&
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
static int _check(const job_test_t *test, int offered)
{
	time_t began = time(NULL), start_time = test->job->start_time;
	bitstr_t *nodes = bit_copy(test->nodes);
	char *quick = NULL, *whole = NULL;
	job_test_t copy = *test;
	int rc;

	/* cons_tres reorders them. */
	if (test->candidates)
		copy.candidates = list_shallow_copy(test->candidates);
	if (_answer(&copy, offered, &rc))
		quick = answer_describe(&copy, rc);
	FREE_NULL_LIST(copy.candidates);

	test->job->start_time = start_time;
	job_test_reset(test, nodes);
	rc = job_test_forward(test);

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

extern int fastpath_forward(const job_test_t *test)
{
	int offered = bit_set_count(test->nodes), rc;

	if (!_is_on() || (offered < MIN_NODES_WORTHWHILE))
		return job_test_forward(test);
	if (settings.check_shortlist)
		return _check(test, offered);
	return _answer(test, offered, &rc) ? rc : job_test_forward(test);
}
