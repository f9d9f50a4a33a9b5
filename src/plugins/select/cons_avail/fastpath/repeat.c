/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Answering backfill's second question about a job from its first. */

#include "fastpath/repeat.h"
#include "slurm/settings.h"

static struct {
	uint32_t job_id;
	uint64_t bit_flags;
	time_t asked;
	bitstr_t *offered;

	int rc;
	time_t start_time;
	bitstr_t *chosen;
} first;

/*
 * The two questions can differ in three cases. cons_tres reads share_res for a
 * job with --ntasks-per-node, and where the partition lets the job choose
 * whether to share. With a constraint, backfill asks other questions in
 * between. With licences, the first forecast can leave state in the job.
 */
extern bool repeat_applies(const job_test_t *test)
{
	const job_record_t *job = test->job;
	uint16_t max_share = job->part_ptr->max_share;

	return (test->mode == SELECT_MODE_WILL_RUN) &&
	       (job->bit_flags & BACKFILL_TEST) && !test->victims &&
	       !job->details->ntasks_per_node &&
	       ((max_share <= 1) || (max_share & SHARED_FORCE) ||
		(job->details->share_res != 1)) &&
	       !job->details->feature_list_use && !job->license_list;
}

extern int repeat_ask_first(const job_test_t *test, job_test_f ask)
{
	repeat_forget();
	first.job_id = test->job->job_id;
	first.asked = time(NULL);
	first.offered = bit_copy(test->nodes);

	first.rc = ask(test);
	first.bit_flags = test->job->bit_flags;
	first.start_time = test->job->start_time;
	first.chosen = bit_copy(test->nodes);
	return first.rc;
}

extern bool repeat_answer(const job_test_t *test, int *rc)
{
	job_record_t *job = test->job;

	if ((job->job_id != first.job_id) ||
	    (job->bit_flags != first.bit_flags) ||
	    !bit_equal(test->nodes, first.offered))
		return false;
	/* Backfill has held its locks, so only the clock can have moved. */
	if (settings.check_shortlist && (time(NULL) != first.asked))
		return false;

	if (settings_log_shortlists())
		info("%pJ has the forecast that backfill has just had", job);
	*rc = first.rc;
	job->start_time = first.start_time;
	bit_copybits(test->nodes, first.chosen);
	return true;
}

extern void repeat_forget(void)
{
	first.job_id = 0;
	FREE_NULL_BITMAP(first.offered);
	FREE_NULL_BITMAP(first.chosen);
}
