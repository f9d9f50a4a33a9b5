/* SPDX-License-Identifier: GPL-2.0-or-later */
/* cons_avail_memory=capped: no job holds less than under cons_tres. */

#include <string.h>

#include "memory/capped.h"
#include "memory/lost.h"
#include "memory/max_mem.h"
#include "memory/overalloc.h"
#include "fastpath/fastpath.h"
#include "slurm/job_fields.h"
#include "slurm/nodes.h"
#include "slurm/request.h"

/* Feature counts are Slurm's own to meet: a select plugin never sees them. */
static int _lacks_counted_feature(void *x, void *nodes)
{
	const job_feature_t *feature = x;

	return feature->count && feature->node_bitmap_avail &&
	       (bit_overlap(feature->node_bitmap_avail, nodes) <
		feature->count);
}

static bool _accepted_in(const job_test_t *test, part_record_t *part)
{
	list_t *features = test->job->details->feature_list_use;
	job_fields_t own = job_fields_borrow(test->job, JOB_FIELDS_PLACE);
	bitstr_t *nodes;
	bool accepted;

	test->job->part_ptr = part;
	nodes = job_test_eligible_nodes(test);
	overalloc_drop_too_small(test, nodes);
	accepted =
		!(features &&
		  list_find_first(features, _lacks_counted_feature, nodes)) &&
		job_test_probe(test, nodes, job_test_forward);
	job_fields_restore(&own);
	FREE_NULL_BITMAP(nodes);
	return accepted;
}

static bool _would_run(const job_record_t *job, const part_record_t *part)
{
	return part->node_bitmap && (part->state_up & PARTITION_SCHED) &&
	       (job->details->min_nodes >= part->min_nodes) &&
	       (job->details->min_nodes <= part->max_nodes) &&
	       ((job->time_limit == NO_VAL) ||
		(job->time_limit <= part->max_time));
}

/* By name, as Slurm may hold the lock of the job's part_ptr_list. */
static bool _accepted_in_another(const job_test_t *test)
{
	char *names = xstrdup(test->job->partition), *rest = names, *name;
	bool accepted = false;

	while (!accepted && (name = strsep(&rest, ","))) {
		part_record_t *part = find_part_record(name);

		accepted = part && (part != test->job->part_ptr) &&
			   _would_run(test->job, part) &&
			   _accepted_in(test, part);
	}
	xfree(names);
	return accepted;
}

/* Also beyond the nodes that the job only prefers, or was drawn to. */
static bool _accepted_anywhere(const job_test_t *test)
{
	job_record_t *job = test->job;
	job_details_t *details = job->details;
	slurmctld_resv_t *reservation = job->resv_ptr;
	job_fields_t own = job_fields_borrow(job, JOB_FIELDS_PLACE);
	bool accepted;

	/* Slurm may refuse a job that could never have what it prefers. */
	if (test->mode != SELECT_MODE_TEST_ONLY) {
		details->feature_list_use = details->feature_list;
		details->features_use = details->features;
	}
	if (reservation && ((reservation->flags & RESERVE_FLAG_FLEX) ||
			    (job->bit_flags & JOB_MAGNETIC)))
		job->resv_ptr = NULL;

	/* Lost memory may make a job wait, but not hold less. */
	lost_suspend();
	accepted = _accepted_in(test, job->part_ptr) ||
		   (job->part_ptr_list && _accepted_in_another(test));
	lost_resume();

	job_fields_restore(&own);
	return accepted;
}

/* cons_tres can choose a node that is too small, and then give up. */
static int _ask_on_large_nodes(const job_test_t *test, bitstr_t *offered,
			       int rc)
{
	job_test_reset(test, offered);
	overalloc_drop_too_small(test, test->nodes);
	if (!bit_equal(test->nodes, offered))
		return fastpath_forward(test);
	job_test_refuse(test);
	return rc;
}

extern bool capped_left_to_cons_tres(const job_test_t *test, int *rc)
{
	const struct avail_request *request = test->request;
	bool by_gpu = (request->unit == AVAIL_PER_GPU);
	bitstr_t *offered;
	bool settled;

	if (!avail_defers_to_cons_tres(request) || max_mem_binds(test))
		return false;

	offered = bit_copy(test->nodes);
	*rc = fastpath_forward(test);
	if (*rc) {
		settled = request->whole_node && _accepted_anywhere(test);
		if (settled)
			*rc = _ask_on_large_nodes(test, offered, *rc);
	} else if (test->mode == SELECT_MODE_TEST_ONLY) {
		settled = !by_gpu; /* it accepts GPUs that can never fit */
	} else {
		settled = !overalloc_find_node(test->job);
	}

	if (!settled)
		job_test_reset(test, offered);
	FREE_NULL_BITMAP(offered);
	return settled;
}

extern bool capped_keeps_gpu_default(const job_test_t *test)
{
	const job_record_t *job = test->job;

	return (test->request->policy == AVAIL_POLICY_CAPPED) &&
	       !avail_defers_to_cons_tres(test->request) &&
	       job->gres_list_req &&
	       (slurm_conf.job_defaults_list ||
		job->part_ptr->job_defaults_list) &&
	       _accepted_anywhere(test);
}
