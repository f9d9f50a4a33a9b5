/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a job could ever run, on any of the nodes that it may use. */

#include <string.h>

#include "slurm/anywhere.h"
#include "slurm/job_fields.h"
#include "slurm/request.h"
#include "slurm/shrink.h"

typedef struct {
	anywhere_narrow_f narrow;
	job_test_f ask;
} question_t;

/*
 * Slurm meets a count of features itself, so a probe of cons_tres ignores it.
 */
static int _lacks_counted_feature(void *x, void *nodes)
{
	const job_feature_t *feature = x;

	return feature->count && feature->node_bitmap_avail &&
	       (bit_overlap(feature->node_bitmap_avail, nodes) <
		feature->count);
}

static bool _fits_here(const job_test_t *test, const question_t *question)
{
	list_t *features = test->job->details->feature_list_use;
	job_test_t probe = *test;
	bool fits;

	probe.nodes = job_test_eligible_nodes(test);
	question->narrow(&probe);
	fits = (bit_ffs(probe.nodes) >= 0) &&
	       !(features && list_find_first(features, _lacks_counted_feature,
					     probe.nodes)) &&
	       job_test_probe(&probe, probe.nodes, question->ask);
	FREE_NULL_BITMAP(probe.nodes);
	return fits;
}

static bool _fits_in(const job_test_t *test, part_record_t *part,
		     const question_t *question)
{
	job_fields_t own = job_fields_borrow(
		test->job, JOB_FIELDS_PLACE | JOB_FIELDS_MEMORY);
	struct avail_request request;
	job_test_t moved = *test;
	bool fits;

	request_move(test->job, part);
	request = request_read(test->job);
	moved.request = &request;
	fits = _fits_here(&moved, question);
	job_fields_restore(&own);
	return fits;
}

static bool _has_qos(bitstr_t *listed, const job_record_t *job)
{
	return (job->qos_id < bit_size(listed)) &&
	       bit_test(listed, job->qos_id);
}

static bool _admits_qos(const part_record_t *part, const job_record_t *job)
{
	if (part->allow_qos_bitstr)
		return _has_qos(part->allow_qos_bitstr, job);
	return !part->deny_qos_bitstr || !_has_qos(part->deny_qos_bitstr, job);
}

/* Slurm refuses a job for AllowGroups, but keeps one that fails these. */
static bool _would_try(job_record_t *job, part_record_t *part)
{
	return part->node_bitmap && (part->state_up & PARTITION_SCHED) &&
	       (job->details->min_nodes >= part->min_nodes) &&
	       (job->details->min_nodes <= part->max_nodes) &&
	       ((job->time_limit == NO_VAL) ||
		(job->time_limit <= part->max_time)) &&
	       _admits_qos(part, job) && compat_admits_account(part, job);
}

/* By name, as Slurm may hold the lock of the job's part_ptr_list. */
static bool _fits_in_another(const job_test_t *test, const question_t *question)
{
	char *names = xstrdup(test->job->partition), *rest = names, *name;
	bool fits = false;

	while (!fits && (name = strsep(&rest, ","))) {
		part_record_t *part = find_part_record(name);

		fits = part && (part != test->job->part_ptr) &&
		       _would_try(test->job, part) &&
		       _fits_in(test, part, question);
	}
	xfree(names);
	return fits;
}

extern bool anywhere_fits(const job_test_t *test, anywhere_narrow_f narrow,
			  job_test_f ask)
{
	const question_t question = { narrow, ask };
	job_record_t *job = test->job;
	job_fields_t own = job_fields_borrow(job, JOB_FIELDS_PLACE);
	bool fits;

	/*
	 * Look beyond the nodes of --prefer. Not for TEST_ONLY: Slurm may
	 * refuse a job that could never have the nodes that it prefers.
	 */
	if (test->mode != SELECT_MODE_TEST_ONLY) {
		job->details->feature_list_use = job->details->feature_list;
		job->details->features_use = job->details->features;
	}
	/* And beyond a reservation that the job is free to leave. */
	if (job->resv_ptr && ((job->resv_ptr->flags & RESERVE_FLAG_FLEX) ||
			      (job->bit_flags & JOB_MAGNETIC)))
		job->resv_ptr = NULL;

	shrink_suspend();
	fits = _fits_here(test, &question) ||
	       (job->part_ptr_list && _fits_in_another(test, &question));
	shrink_resume();
	job_fields_restore(&own);
	return fits;
}
