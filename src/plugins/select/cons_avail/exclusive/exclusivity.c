/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Promise 3: an exclusive job runs alone. */

#include "exclusive/choices.h"
#include "exclusive/conflicts.h"
#include "exclusive/exclusivity.h"
#include "exclusive/gang.h"
#include "exclusive/sparing.h"
#include "memory/memory.h"

/* This bounds the time spent under the controller's locks. */
#define MAX_RETRIES 8

static int _ask(const job_test_t *test, bitstr_t *nodes)
{
	int rc;

	job_test_reset(test, nodes);
	if (!(rc = memory_test(test)))
		gang_count_whole_nodes(test->job);
	return rc;
}

static list_t *_victims(const job_test_t *test)
{
	return test->victims ? *test->victims : NULL;
}

static bool _on_chosen_nodes(const job_test_t *test, const conflict_t *conflict)
{
	return bit_overlap_any(conflict->job->node_bitmap, test->nodes);
}

static void _close_nodes(const conflicts_t *conflicts, bitstr_t *open)
{
	for (uint32_t i = 0; i < conflicts->count; i++)
		if (conflicts->items[i].action == AVAIL_CONFLICT_BLOCK)
			bit_and_not(open, conflicts->items[i].job->node_bitmap);
}

/*
 * Whether every job in the way on the chosen nodes will leave them. A job that
 * turns out not to is marked as blocking.
 */
static bool _all_give_way(const job_test_t *test, const conflicts_t *conflicts)
{
	for (uint32_t i = 0; i < conflicts->count; i++) {
		conflict_t *conflict = &conflicts->items[i];

		if ((conflict->action == AVAIL_CONFLICT_REMOVE) &&
		    !test->victims)
			conflict->action = AVAIL_CONFLICT_BLOCK;
		if ((conflict->action == AVAIL_CONFLICT_SUSPEND) &&
		    test->job->job_resrcs && _on_chosen_nodes(test, conflict) &&
		    !gang_sees_clash(test->job, conflict->job))
			conflict->action = AVAIL_CONFLICT_BLOCK;
	}
	return !conflicts_first(conflicts, AVAIL_CONFLICT_BLOCK, test->nodes);
}

static int _is_job(void *x, void *job)
{
	return x == job;
}

/* Slurm preempts the victims, and asks again once they have gone. */
static void _list_victims(const job_test_t *test, const conflicts_t *conflicts)
{
	bool any_listed = _victims(test);

	for (uint32_t i = 0; i < conflicts->count; i++) {
		conflict_t *conflict = &conflicts->items[i];

		if ((conflict->action != AVAIL_CONFLICT_REMOVE) ||
		    !_on_chosen_nodes(test, conflict))
			continue;
		if (!*test->victims)
			*test->victims = list_create(NULL);
		/*
		 * Search the list only if the job can be on it already:
		 * cons_tres may have listed it, or we may have for another of
		 * its components.
		 */
		if ((!any_listed && !conflict->job->het_job_id) ||
		    !list_find_first(*test->victims, _is_job, conflict->leader))
			list_append(*test->victims, conflict->leader);
		/*
		 * The job stays pending until its victims have gone. Slurm
		 * would save these resources, and could fail the job for them
		 * at a restart.
		 */
		free_job_resources(&test->job->job_resrcs);
	}
}

static int _clear_the_way(const job_test_t *test, bitstr_t *open)
{
	conflicts_t conflicts =
		conflicts_find(test->job, open, test->candidates);
	int rc = SLURM_SUCCESS;

	for (int retry = 0; !rc; retry++) {
		bool clear = _all_give_way(test, &conflicts);

		_close_nodes(&conflicts, open);
		if (clear && !_victims(test)) {
			if ((rc = sparing_improve(test, open, &conflicts,
						  _ask)))
				break;
			clear = _all_give_way(test, &conflicts);
			_close_nodes(&conflicts, open);
		}
		if (clear)
			break;
		rc = (retry < MAX_RETRIES) ? _ask(test, open) :
					     job_test_refuse(test);
	}

	if (!rc)
		_list_victims(test, &conflicts);
	conflicts_free(&conflicts);
	return rc;
}

/* When the last job that blocks the forecast ends, or zero if none does. */
static time_t _blocked_until(const job_test_t *test)
{
	conflicts_t conflicts =
		conflicts_find(test->job, test->nodes, test->candidates);
	time_t until = 0;

	for (uint32_t i = 0; i < conflicts.count; i++)
		if (conflicts.items[i].action == AVAIL_CONFLICT_BLOCK)
			until = MAX(until, MAX(conflicts.items[i].job->end_time,
					       time(NULL) + 1));
	conflicts_free(&conflicts);
	return (until > test->job->start_time) ? until : 0;
}

/*
 * A forecast can name nodes on which a job is in the way. If we only took those
 * nodes out, backfill might reserve none, and the job could starve. So the job
 * is planned on them for when that job ends, unless other nodes are ready
 * sooner.
 */
static int _correct_forecast(const job_test_t *test, bitstr_t *open)
{
	job_record_t *job = test->job;
	time_t until = _blocked_until(test);
	conflicts_t conflicts;
	bitstr_t *chosen;
	int rc;

	if (!until)
		return SLURM_SUCCESS;

	chosen = bit_copy(test->nodes);
	conflicts = conflicts_find(job, open, test->candidates);
	_close_nodes(&conflicts, open);
	conflicts_free(&conflicts);

	rc = _ask(test, open);
	if ((rc || (job->start_time > until)) &&
	    !(job->bit_flags & TEST_NOW_ONLY)) {
		job_test_reset(test, chosen);
		job->start_time = until;
		rc = SLURM_SUCCESS;
	}
	FREE_NULL_BITMAP(chosen);
	return rc;
}

/*
 * Every start is checked. A forecast can go wrong only with preemption, or on
 * nodes that the job names, and checking it takes a walk of all jobs.
 */
static bool _needs_check(const job_test_t *test)
{
	if (test->mode != SELECT_MODE_WILL_RUN)
		return test->mode == SELECT_MODE_RUN_NOW;
	return test->candidates || slurm_conf.preempt_mode ||
	       slurm_preemption_enabled() ||
	       test->job->details->req_node_bitmap;
}

static int _drop_its_nodes(void *x, void *nodes)
{
	const job_record_t *job = x;

	if (job->node_bitmap)
		bit_and_not(nodes, job->node_bitmap);
	return 0;
}

static void _forbid_preemption(job_test_t *test)
{
	/*
	 * The gang scheduler suspends any job that shares CPUs with this one,
	 * even if it is not listed as a victim. So take those jobs' nodes out
	 * too.
	 */
	if (slurm_conf.preempt_mode & PREEMPT_MODE_GANG)
		list_for_each(test->candidates, _drop_its_nodes, test->nodes);
	test->candidates = NULL;
}

extern int exclusivity_test(const job_test_t *question)
{
	job_test_t test = *question;
	bitstr_t *open;
	int rc;

	if (!_needs_check(&test))
		return memory_test(&test);
	if (choices_forbid_preemption(&test))
		_forbid_preemption(&test);

	open = bit_copy(test.nodes);
	rc = _ask(&test, open);
	if (!rc && conflicts_possible(test.job, test.nodes, _victims(&test)))
		rc = (test.mode == SELECT_MODE_RUN_NOW) ?
			     _clear_the_way(&test, open) :
			     _correct_forecast(&test, open);
	FREE_NULL_BITMAP(open);
	return rc;
}

static bool _is_another_job(const job_record_t *job, const conflict_t *conflict)
{
	return conflict->leader->job_id != job->het_job_id;
}

extern job_record_t *exclusivity_blocks_resume(job_record_t *job)
{
	job_record_t *part, *blocker = NULL;

	if (!job->het_job_id)
		return conflicts_blocker(job, _is_another_job);

	/*
	 * Slurm resumes the components one by one, and we must allow all or
	 * none. It may hold the lock of het_job_list meanwhile, so find them in
	 * job_list.
	 */
	__auto_type iterator = list_iterator_create(job_list);
	while (!blocker && (part = list_next(iterator)))
		if ((part->het_job_id == job->het_job_id) &&
		    IS_JOB_SUSPENDED(part))
			blocker = conflicts_blocker(part, _is_another_job);
	list_iterator_destroy(iterator);
	return blocker;
}
