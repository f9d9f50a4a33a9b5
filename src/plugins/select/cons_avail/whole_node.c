/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Promise 1: a job gets the memory that it asked for, even on whole nodes. */

#include "allocation.h"
#include "gpus.h"
#include "nodes.h"
#include "request.h"
#include "whole_node.h"

/* Each round rules out one size of node. This bounds the time under locks. */
#define MAX_ROUNDS 8

/* What cons_tres is asked for. */
typedef struct {
	uint32_t min_nodes;
	uint64_t mb_per_node;
} shape_t;

typedef enum {
	FITS,
	TOO_TIGHT, /* cons_tres found nodes, but one of them is too small */
	REFUSED
} outcome_t;

typedef struct {
	job_test_t test;
	bitstr_t *offered;
	struct avail_share tightest; /* after TOO_TIGHT */
	int rc; /* after REFUSED: cons_tres's reason */
} search_t;

extern int whole_node_ask(const job_test_t *test, uint64_t mb)
{
	job_record_t *job = test->job;
	uint64_t own_memory = job->details->pn_min_memory;
	uint64_t own_flag = job->bit_flags & JOB_MEM_SET;
	uint64_t *own_gpu_memory = gpus_hide_memory(job);
	int rc;

	job->details->pn_min_memory = mb;
	job->bit_flags |= JOB_MEM_SET;

	rc = job_test_forward(test);

	job->bit_flags = (job->bit_flags & ~JOB_MEM_SET) | own_flag;
	job->details->pn_min_memory = own_memory;
	gpus_show_memory(job, own_gpu_memory);
	return rc;
}

static outcome_t _attempt(search_t *search, bitstr_t *nodes, shape_t shape,
			  enum avail_trim trim)
{
	job_test_t test = search->test;
	const struct avail_share *tightest;
	allocation_t allocation;
	bool fits;

	test.min_nodes = shape.min_nodes;
	test.req_nodes = MAX(test.req_nodes, shape.min_nodes);
	job_test_reset(&test, nodes);
	/* Zero would mean all of a node's memory. */
	if ((search->rc = whole_node_ask(&test, MAX(shape.mb_per_node, 1))))
		return REFUSED;

	allocation = allocation_read(&test);
	fits = avail_size(test.request, allocation.shares, allocation.count,
			  trim);
	if (fits)
		allocation_write(&allocation, test.job);
	else if ((tightest = allocation_tightest(&allocation)))
		search->tightest = *tightest;
	allocation_free(&allocation);
	return fits ? FITS : TOO_TIGHT;
}

static uint32_t _most_nodes(const search_t *search)
{
	uint32_t offered = bit_set_count(search->offered);

	return MIN(search->test.max_nodes, offered);
}

/*
 * The least that any answer needs, so that a refusal of it is final.
 * min_nodes is zero if the job would not fit even on copies of the best node.
 */
static shape_t _least_shape(const search_t *search)
{
	const job_test_t *test = &search->test;
	struct avail_share best = { 0 }, worst = { 0 };
	shape_t shape = { 0 };
	bool first = true;

	for_each_node(index, search->offered) {
		struct avail_share node = request_read_node(
			test->job, node_record_table_ptr[index]);

		if (first)
			best = worst = node;
		first = false;
		best.usable_mb = MAX(best.usable_mb, node.usable_mb);
		best.cpus = MAX(best.cpus, node.cpus);
		best.gpus = MAX(best.gpus, node.gpus);
		best.max_tasks = MAX(best.max_tasks, node.max_tasks);
		worst.usable_mb = MIN(worst.usable_mb, node.usable_mb);
		worst.cpus = MIN(worst.cpus, node.cpus);
		worst.all_gpus = MIN(worst.all_gpus, node.all_gpus);
	}
	best.room_mb = best.usable_mb;

	shape.min_nodes =
		avail_nodes_needed(test->request, &best, test->min_nodes,
				   _most_nodes(search), AVAIL_MAY_TRIM, NULL);
	shape.mb_per_node =
		avail_least_hold(test->request, &worst, test->max_nodes);
	return shape;
}

/* Take enough nodes that even ones like the tightest will do. */
static bool _spread(search_t *search, const struct avail_share *tightest)
{
	shape_t shape = { 0 };

	shape.min_nodes = avail_nodes_needed(
		search->test.request, tightest, search->test.min_nodes,
		_most_nodes(search), AVAIL_NO_TRIM, &shape.mb_per_node);
	return shape.min_nodes && (_attempt(search, search->offered, shape,
					    AVAIL_NO_TRIM) == FITS);
}

/* Follow cons_tres's preferences, such as weights, from small nodes upwards. */
static bool _climb(search_t *search, shape_t shape)
{
	for (int round = 0; round < MAX_ROUNDS; round++) {
		outcome_t outcome =
			_attempt(search, search->offered, shape, AVAIL_NO_TRIM);
		struct avail_share tightest = search->tightest;

		if (outcome != TOO_TIGHT)
			return outcome == FITS;
		if (_spread(search, &tightest))
			return true;
		shape.mb_per_node =
			MAX(shape.mb_per_node, tightest.room_mb) + 1;
	}
	return false;
}

/* Narrow the nodes to those that the job could have without --exclusive. */
static bool _choose_as_shared(const job_test_t *test, bitstr_t *nodes)
{
	job_details_t *details = test->job->details;
	uint8_t whole_node = details->whole_node;
	uint16_t core_spec = details->core_spec;
	bool found;

	details->whole_node = 0;
	details->core_spec = NO_VAL16;
	found = job_test_ever_fits(test, nodes);
	details->whole_node = whole_node;
	details->core_spec = core_spec;
	return found;
}

/* A mix of large and small nodes, each with as many tasks as it can hold. */
static bool _mix(search_t *search, shape_t shape)
{
	bitstr_t *nodes = bit_copy(search->offered);
	bool fits = false;

	if (_choose_as_shared(&search->test, nodes)) {
		shape.min_nodes = bit_set_count(nodes);
		fits = (_attempt(search, nodes, shape, AVAIL_MAY_TRIM) == FITS);
	}
	FREE_NULL_BITMAP(nodes);
	return fits;
}

static bool _search(search_t *search)
{
	shape_t least = _least_shape(search);

	return least.min_nodes &&
	       (_climb(search, least) || _mix(search, least));
}

/* Whether the job could have the node now, with no effect on another job. */
static bool _is_clear(const job_test_t *test, node_record_t *node)
{
	struct avail_share share = request_read_node(test->job, node);

	return bit_test(idle_node_bitmap, node->index) &&
	       (avail_least_hold(test->request, &share, test->max_nodes) <=
		node_free_mb(node));
}

/* Every shape is tried on idle nodes before any is let preempt or wait. */
static bool _search_clear_nodes(const search_t *whole)
{
	job_record_t *job = whole->test.job;
	uint64_t now_only = job->bit_flags & TEST_NOW_ONLY;
	search_t search = *whole;
	bool fits;

	search.test.candidates = NULL;
	search.offered = bit_copy(whole->offered);
	for_each_node(index, search.offered)
		if (!_is_clear(&search.test, node_record_table_ptr[index]))
			bit_clear(search.offered, index);

	job->bit_flags |= TEST_NOW_ONLY;
	fits = _search(&search);
	job->bit_flags = (job->bit_flags & ~TEST_NOW_ONLY) | now_only;

	FREE_NULL_BITMAP(search.offered);
	return fits;
}

extern int whole_node_test(const job_test_t *test)
{
	search_t search = { .test = *test, .offered = bit_copy(test->nodes) };
	time_t start_time = test->job->start_time;
	shape_t least = _least_shape(&search);
	outcome_t outcome = REFUSED;

	/* On nodes that are alike, this first attempt is the only one. */
	if (least.min_nodes)
		outcome =
			_attempt(&search, search.offered, least, AVAIL_NO_TRIM);
	if ((outcome == TOO_TIGHT) && (((test->mode != SELECT_MODE_TEST_ONLY) &&
					_search_clear_nodes(&search)) ||
				       _search(&search)))
		outcome = FITS;
	FREE_NULL_BITMAP(search.offered);

	if (outcome == FITS)
		return SLURM_SUCCESS;
	test->job->start_time = start_time;
	job_test_refuse(test);
	return search.rc ? search.rc : SLURM_ERROR;
}
