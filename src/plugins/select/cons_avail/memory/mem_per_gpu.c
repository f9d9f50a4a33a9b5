/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Jobs that share their nodes and take memory by the GPU. */

#include "fastpath/fastpath.h"
#include "memory/demand.h"
#include "memory/mem_per_gpu.h"
#include "memory/overalloc.h"
#include "slurm/gpus.h"
#include "slurm/job_fields.h"
#include "slurm/nodes.h"

/* These bound the time spent under the controller's locks. */
#define MAX_RESPREADS 32
#define MAX_RETRIES 8

/* A max_cpus that limits nothing, and does not overflow in cons_tres. */
#define NO_CPU_LIMIT (INT32_MAX / 2)

/* With one type of GPU, cons_tres judges each node well by itself. */
static int _ask(const job_test_t *test)
{
	job_resources_t *resources;
	uint32_t position = 0;
	demand_t wanted;
	int rc;

	if (gpus_count_types(test->job) < 2)
		return fastpath_forward(test);

	wanted = demand_least(test, test->nodes);
	if (!wanted.min_nodes)
		return job_test_refuse(test);
	if ((rc = demand_ask(test, wanted)) ||
	    !(resources = test->job->job_resrcs))
		return rc;

	for_each_node(index, resources->node_bitmap)
		resources->memory_allocated[position++] = avail_mul(
			test->request->mb, gpus_count_picked(test->job, index));
	return SLURM_SUCCESS;
}

static void _withhold_surplus(const job_test_t *test, list_t *withheld)
{
	for_each_node(index, test->nodes) {
		node_record_t *node = node_record_table_ptr[index];
		uint64_t affordable = node_free_mb(node) / test->request->mb;

		if (gpus_count_picked(test->job, index) > affordable)
			gpus_withhold(test->job, node, affordable, withheld);
	}
}

/* Ask for the same nodes, showing only the GPUs that each can afford. */
static bool _respread(const job_test_t *test)
{
	job_details_t *details = test->job->details;
	job_fields_t own = job_fields_borrow(test->job, JOB_FIELDS_CPUS);
	bitstr_t *chosen = bit_copy(test->nodes);
	list_t *withheld = gpus_create_withheld();
	job_test_t pinned = *test;
	bool fits = false;

	pinned.min_nodes = pinned.req_nodes = bit_set_count(chosen);
	pinned.candidates = NULL;
	/*
	 * Without a max_cpus, cons_tres gives all CPUs, and so all tasks, to
	 * the first nodes.
	 */
	if (test->request->gpus_per_task && (details->max_cpus == NO_VAL))
		details->max_cpus = NO_CPU_LIMIT;

	for (int round = 0; !fits && (round < MAX_RESPREADS); round++) {
		_withhold_surplus(test, withheld);
		job_test_reset(test, chosen);
		if (_ask(&pinned) || !test->job->job_resrcs)
			break;
		fits = !overalloc_find_node(test->job);
	}

	job_fields_restore(&own);
	FREE_NULL_LIST(withheld);
	FREE_NULL_BITMAP(chosen);
	return fits;
}

/*
 * For TEST_ONLY cons_tres picks no GPUs, and so accepts a job whose GPUs need
 * more memory than its nodes can have.
 */
static bool _never_affordable(const job_test_t *test)
{
	uint64_t most_mb = 0;

	for_each_node(index, test->nodes)
		most_mb = MAX(most_mb,
			      node_usable_mb(node_record_table_ptr[index]));
	return test->request->gpus_per_job >
	       avail_mul(most_mb / test->request->mb, test->max_nodes);
}

/*
 * Floor 2: a job with several types of GPU keeps cons_tres's own answer, if
 * that over-allocates no node.
 */
static bool _cons_tres_is_right(const job_test_t *test, bitstr_t *offered)
{
	if ((test->mode != SELECT_MODE_RUN_NOW) ||
	    (gpus_count_types(test->job) < 2))
		return false;
	if (!job_test_now_only(test, fastpath_forward) &&
	    !overalloc_find_node(test->job))
		return true;
	job_test_reset(test, offered);
	return false;
}

extern int mem_per_gpu_test(const job_test_t *test)
{
	node_record_t *overallocated;
	bitstr_t *offered;
	int rc;

	if ((test->mode == SELECT_MODE_TEST_ONLY) && _never_affordable(test))
		return job_test_refuse(test);

	offered = bit_copy(test->nodes);
	rc = _cons_tres_is_right(test, offered) ? SLURM_SUCCESS : _ask(test);

	for (int retry = 0;
	     !rc && (overallocated = overalloc_find_node(test->job)) &&
	     !_respread(test);
	     retry++) {
		bit_clear(offered, overallocated->index);
		job_test_reset(test, offered);
		rc = (retry < MAX_RETRIES) ? _ask(test) : job_test_refuse(test);
	}
	FREE_NULL_BITMAP(offered);
	return rc;
}
