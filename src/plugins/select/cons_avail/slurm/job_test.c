/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One question to the select plugin: where can this job run? */

#include "constraint.h"
#include "slurm/cons_tres.h"
#include "slurm/job_fields.h"
#include "slurm/job_test.h"
#include "slurm/nodes.h"
#include "slurm/record_check.h"

extern int job_test_forward(const job_test_t *test)
{
	return cons_tres.job_test(test->job, test->nodes, test->min_nodes,
				  test->max_nodes, test->req_nodes, test->mode,
				  test->candidates, test->victims,
				  JOB_TEST_TAIL_ARGS(test->tail.));
}

static void _drop_answer(const job_test_t *test)
{
	free_job_resources(&test->job->job_resrcs);
	if (test->victims)
		FREE_NULL_LIST(*test->victims);
}

extern void job_test_reset(const job_test_t *test, bitstr_t *nodes)
{
	_drop_answer(test);
	bit_copybits(test->nodes, nodes);
}

extern int job_test_refuse(const job_test_t *test)
{
	_drop_answer(test);
	bit_clear_all(test->nodes);
	return SLURM_ERROR;
}

extern bool job_test_starts_now(const job_test_t *test)
{
	/* cons_tres also says "now" for the start of a span in the future. */
	if (test->mode == SELECT_MODE_WILL_RUN)
		return MAX(test->job->start_time,
			   compat_forecast_span(&test->tail).from) <=
		       time(NULL);
	return test->mode == SELECT_MODE_RUN_NOW;
}

extern bitstr_t *job_test_eligible_nodes(const job_test_t *test)
{
	job_record_t *job = test->job;
	bitstr_t *nodes = bit_copy(job->part_ptr->node_bitmap);

	if (job->resv_ptr && job->resv_ptr->node_bitmap)
		bit_and(nodes, job->resv_ptr->node_bitmap);
	if (job->details->exc_node_bitmap)
		bit_and_not(nodes, job->details->exc_node_bitmap);
	if (job_req_node_filter(job, nodes, true) != SLURM_SUCCESS)
		bit_clear_all(nodes);
	/* That filter lets every node pass a choice such as [a|b]. */
	if (xstrchr(job->details->features_use, '['))
		for_each_node(index, nodes)
			if (!constraint_test(
				     job->details->features_use,
				     node_record_table_ptr[index]->features)
				     .allowed)
				bit_clear(nodes, index);
	if (compat_has_extra_constraints(job))
		for_each_node(index, nodes)
			if (!compat_meets_extra(job,
						node_record_table_ptr[index]))
				bit_clear(nodes, index);
	return nodes;
}

extern void job_test_drop_reserved(const job_test_t *test, bitstr_t *nodes)
{
	job_fields_t own = job_fields_borrow(
		test->job, JOB_FIELDS_PLACE | JOB_FIELDS_REASON);
	bitstr_t *unreserved = compat_unreserved_nodes(test->job);

	job_fields_restore(&own);
	if (unreserved)
		bit_and(nodes, unreserved);
	else
		bit_clear_all(nodes);
	FREE_NULL_BITMAP(unreserved);
}

extern int job_test_now_only(const job_test_t *test, job_test_f ask)
{
	job_fields_t own = job_fields_borrow(test->job, JOB_FIELDS_FLAGS);
	job_test_t now = *test;
	int rc;

	now.candidates = NULL;
	test->job->bit_flags |= TEST_NOW_ONLY;
	rc = ask(&now);
	job_fields_restore(&own);
	return rc;
}

extern bool job_test_probe(const job_test_t *test, bitstr_t *nodes,
			   job_test_f ask)
{
	record_check_t *check =
		record_check_begin(test->job, RECORD_CHECK_PROBE);
	job_fields_t own = job_fields_borrow(test->job, JOB_FIELDS_ALL);
	job_test_t probe = *test;
	int rc;

	probe.nodes = nodes;
	probe.mode = SELECT_MODE_TEST_ONLY;
	probe.candidates = NULL;
	probe.victims = NULL;
	rc = ask(&probe);
	job_fields_restore(&own);
	record_check_end(check);
	return rc == SLURM_SUCCESS;
}
