/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Promise 1: a job gets the memory that it asked for, even on whole nodes.
 *
 * An attempt shows cons_tres a figure per node, lets it choose nodes, and lays
 * the job out on them. _find_nodes() makes attempts in this order:
 *
 * 1. Ask for the fewest nodes and the least memory that any answer needs. If
 *    cons_tres refuses that, the refusal is final. On nodes that are alike the
 *    job fits, and the search ends here. Only with --segment can the count of
 *    nodes itself be refused; then ask again with the job's own count.
 * 2. If it fits, but on more nodes than it would take without --exclusive, take
 *    those instead.
 * 3. If a chosen node is too small, search the idle nodes, so that the job
 *    neither preempts nor waits while some would do:
 *    a. the nodes that the job would get without --exclusive;
 *    b. more nodes of the size that was too small;
 *    c. larger nodes, size by size.
 * 4. Search all nodes on offer, in the order b, c, a. Only speed depends on the
 *    order. Here an attempt may be a forecast, which costs far more, and b or c
 *    usually settles it with one.
 * 5. If the job starts now, and a node has no room for all of its rounding,
 *    move it to as many idle nodes that have.
 */

#include "memory/acct_limits.h"
#include "memory/demand.h"
#include "memory/whole_node.h"
#include "slurm/allocation.h"
#include "slurm/gpus.h"
#include "slurm/job_fields.h"
#include "slurm/nodes.h"
#include "slurm/request.h"

/* Each round rules out one size of node. This bounds the time under locks. */
#define MAX_ROUNDS 8

typedef enum {
	FITS,
	TOO_TIGHT, /* cons_tres found nodes, but one of them is too small */
	REFUSED
} outcome_t;

typedef struct {
	job_test_t test;
	bitstr_t *offered;
	struct avail_share tightest; /* after TOO_TIGHT */
	uint64_t room_wanted; /* after FITS: see avail_room_wanted() */
	int rc; /* after REFUSED: cons_tres's reason */
} search_t;

static outcome_t _attempt(search_t *search, bitstr_t *nodes, demand_t wanted,
			  enum avail_trim trim)
{
	const job_test_t *test = &search->test;
	const struct avail_share *tightest;
	allocation_t allocation;
	bool fits;

	job_test_reset(test, nodes);
	if ((search->rc = demand_ask(test, wanted)))
		return REFUSED;

	allocation_recount_cpus(test->job);
	allocation = allocation_read(test);
	fits = avail_size(test->request, allocation.shares, allocation.count,
			  trim);
	/* The tightest node is to be that of the layout without trimming. */
	if (!fits && (trim == AVAIL_MAY_TRIM))
		avail_size(test->request, allocation.shares, allocation.count,
			   AVAIL_NO_TRIM);
	if (fits) {
		search->room_wanted =
			avail_room_wanted(allocation.shares, allocation.count);
		acct_limits_cut_rounding(test, &allocation);
		allocation_write(&allocation, test);
	} else if ((tightest = allocation_tightest(&allocation))) {
		search->tightest = *tightest;
	}
	allocation_free(&allocation);
	return fits ? FITS : TOO_TIGHT;
}

/* Strategy b: take enough nodes that even ones like the tightest will do. */
static bool _spread(search_t *search, const struct avail_share *tightest)
{
	demand_t wanted = { 0 };

	wanted.min_nodes = avail_nodes_needed(
		search->test.request, tightest, search->test.min_nodes,
		demand_most_nodes(&search->test, search->offered),
		AVAIL_NO_TRIM, &wanted.mb_per_node);
	return wanted.min_nodes && (_attempt(search, search->offered, wanted,
					     AVAIL_NO_TRIM) == FITS);
}

/* Ask for nodes of this size, then for more of them. */
static outcome_t _try_size(search_t *search, demand_t wanted)
{
	outcome_t outcome =
		_attempt(search, search->offered, wanted, AVAIL_NO_TRIM);
	struct avail_share tightest = search->tightest;

	if ((outcome == TOO_TIGHT) && _spread(search, &tightest))
		return FITS;
	search->tightest = tightest;
	return outcome;
}

/*
 * Strategy c: after nodes that were too small, follow cons_tres's preferences,
 * such as weights, upwards. The sizes that could not hold the job by themselves
 * come last: they can only help beside larger nodes.
 */
static bool _climb(search_t *search, demand_t wanted)
{
	uint64_t too_small = MAX(wanted.mb_per_node, search->tightest.room_mb);
	uint64_t skipped =
		demand_too_small_mb(&search->test, search->offered, too_small);

	wanted.mb_per_node = skipped + 1;
	if ((skipped > too_small) && (_try_size(search, wanted) == FITS))
		return true;

	for (int round = 1; round < MAX_ROUNDS; round++) {
		outcome_t outcome;

		wanted.mb_per_node = too_small + 1;
		if ((outcome = _try_size(search, wanted)) != TOO_TIGHT)
			return outcome == FITS;
		too_small = MAX(wanted.mb_per_node, search->tightest.room_mb);
	}
	return false;
}

static int _ask_as_shared(const job_test_t *probe)
{
	if (probe->request->unit == AVAIL_PER_GPU)
		gpus_set_memory(probe->job, probe->request->mb);
	probe->job->details->whole_node = 0;
	probe->job->details->core_spec = NO_VAL16;
	return job_test_forward(probe);
}

/* Narrow the nodes to those that the job could have without --exclusive. */
static bool _choose_as_shared(const job_test_t *test, bitstr_t *nodes)
{
	return job_test_probe(test, nodes, _ask_as_shared);
}

/* Strategy a: large and small nodes, each with the tasks that it can hold. */
static bool _mix(search_t *search, demand_t wanted)
{
	bitstr_t *nodes = bit_copy(search->offered);
	bool fits = false;

	if (_choose_as_shared(&search->test, nodes)) {
		wanted.min_nodes = bit_set_count(nodes);
		fits = (_attempt(search, nodes, wanted, AVAIL_MAY_TRIM) ==
			FITS);
	}
	FREE_NULL_BITMAP(nodes);
	return fits;
}

/* Step 4. It goes on from the first attempt, which was too tight. */
static bool _search_all_nodes(search_t *search, demand_t least)
{
	struct avail_share tightest = search->tightest;

	if (_spread(search, &tightest))
		return true;
	search->tightest = tightest;
	return _climb(search, least) || _mix(search, least);
}

/* Strategy a comes first, so that the job takes no more nodes than it must. */
static bool _search_as_shared_first(search_t *search)
{
	demand_t least = demand_least(&search->test, search->offered);
	outcome_t outcome;

	if (!least.min_nodes)
		return false;
	if (_mix(search, least))
		return true;
	outcome = _try_size(search, least);
	return (outcome == FITS) ||
	       ((outcome == TOO_TIGHT) && _climb(search, least));
}

/* Keep the nodes that the job could have now, with no effect on another job. */
static void _keep_clear_nodes(const job_test_t *test, bitstr_t *nodes)
{
	node_record_t *previous = NULL;
	uint64_t least_mb = 0;

	bit_and(nodes, idle_node_bitmap);
	for_each_node(index, nodes) {
		node_record_t *node = node_record_table_ptr[index];

		if (test->job->gres_list_req || !nodes_alike(node, previous)) {
			struct avail_share share = request_read_node(
				test->job, test->request, node);

			least_mb = avail_least_hold(test->request, &share,
						    test->max_nodes);
		}
		previous = node;
		if (least_mb > node_free_mb(node))
			bit_clear(nodes, index);
	}
}

/* Step 3 */
static bool _search_idle_nodes(search_t *whole)
{
	job_record_t *job = whole->test.job;
	job_fields_t own = job_fields_borrow(job, JOB_FIELDS_FLAGS);
	search_t search = *whole;
	bool fits;

	search.test.candidates = NULL;
	search.offered = bit_copy(whole->offered);
	_keep_clear_nodes(&search.test, search.offered);

	job->bit_flags |= TEST_NOW_ONLY;
	fits = _search_as_shared_first(&search);
	job_fields_restore(&own);

	whole->room_wanted = search.room_wanted;
	FREE_NULL_BITMAP(search.offered);
	return fits;
}

/*
 * Get back an answer that a later question has dropped. topology/block may not
 * find the same nodes when it is offered no others, so then offer it all.
 */
static outcome_t _regain(search_t *search, bitstr_t *chosen, demand_t least)
{
	if (_attempt(search, chosen, least, AVAIL_MAY_TRIM) == FITS)
		return FITS;
	return _attempt(search, search->offered, least, AVAIL_MAY_TRIM);
}

/* Step 2. Of mixed nodes, cons_tres can take more whole than shared. */
static outcome_t _shed_nodes(search_t *search, demand_t least)
{
	const job_test_t *test = &search->test;
	uint32_t count = bit_set_count(test->nodes);
	bitstr_t *chosen, *fewer;
	outcome_t outcome = FITS;

	if ((test->mode != SELECT_MODE_RUN_NOW) ||
	    (count <= MAX(least.min_nodes, test->req_nodes)) ||
	    (test->victims && *test->victims))
		return FITS;

	chosen = bit_copy(test->nodes);
	fewer = bit_copy(chosen);
	/* That question drops the answer, so one of the two is put again. */
	if (!_choose_as_shared(test, fewer) ||
	    (_attempt(search, fewer, least, AVAIL_MAY_TRIM) != FITS))
		outcome = _regain(search, chosen, least);
	FREE_NULL_BITMAP(fewer);
	FREE_NULL_BITMAP(chosen);
	return outcome;
}

/* The nodes on offer that are idle, and have so much memory free. */
static bitstr_t *_roomy_nodes(const search_t *search, uint64_t mb)
{
	bitstr_t *nodes = bit_copy(search->offered);

	bit_and(nodes, idle_node_bitmap);
	for_each_node(index, nodes)
		if (node_free_mb(node_record_table_ptr[index]) < mb)
			bit_clear(nodes, index);
	return nodes;
}

/* Step 5. Without --exclusive the job would have passed over the small node. */
static outcome_t _find_room_for_rounding(search_t *search, demand_t least)
{
	const job_test_t *test = &search->test;
	bitstr_t *chosen = bit_copy(test->nodes);
	bitstr_t *roomy = _roomy_nodes(search, search->room_wanted);
	outcome_t outcome = FITS;
	search_t moved = *search;
	demand_t as_many = least;

	as_many.min_nodes = bit_set_count(chosen);
	moved.test.max_nodes = moved.test.req_nodes = as_many.min_nodes;
	moved.test.candidates = NULL;
	if (((uint32_t) bit_set_count(roomy) >= as_many.min_nodes) &&
	    ((_attempt(&moved, roomy, as_many, AVAIL_MAY_TRIM) != FITS) ||
	     moved.room_wanted))
		outcome = _regain(search, chosen, least);
	FREE_NULL_BITMAP(roomy);
	FREE_NULL_BITMAP(chosen);
	return outcome;
}

static int _find_nodes(const job_test_t *test, bool *own_refusal)
{
	search_t search = { .test = *test, .offered = bit_copy(test->nodes) };
	job_fields_t asked =
		job_fields_borrow(test->job, JOB_FIELDS_START_TIME);
	demand_t least = demand_least(test, search.offered);
	outcome_t outcome = REFUSED;
	bool by_segments;

	/* Step 1 */
	if (least.min_nodes)
		outcome = _attempt(&search, search.offered, least,
				   AVAIL_MAY_TRIM);
	by_segments = (outcome == REFUSED) && compat_segment_size(test->job) &&
		      (least.min_nodes > test->min_nodes);
	if (by_segments) {
		least.min_nodes = test->min_nodes;
		outcome = _attempt(&search, search.offered, least,
				   AVAIL_MAY_TRIM);
	}
	/* Step 2 */
	if (outcome == FITS)
		outcome = _shed_nodes(&search, least);
	/* Step 3 */
	if ((outcome == TOO_TIGHT) && (test->mode != SELECT_MODE_TEST_ONLY) &&
	    _search_idle_nodes(&search))
		outcome = FITS;
	/* Step 4 */
	if ((outcome == TOO_TIGHT) && _search_all_nodes(&search, least))
		outcome = FITS;
	/* Step 5 */
	if ((outcome == FITS) && search.room_wanted &&
	    job_test_starts_now(test))
		outcome = _find_room_for_rounding(&search, least);
	FREE_NULL_BITMAP(search.offered);

	if (outcome == FITS) {
		job_fields_keep(&asked);
		return SLURM_SUCCESS;
	}
	*own_refusal =
		!least.min_nodes || by_segments || (outcome == TOO_TIGHT);
	job_fields_restore(&asked);
	job_test_refuse(test);
	return search.rc ? search.rc : SLURM_ERROR;
}

/* srun fails on more nodes than --gpus, though Slurm allocates them. */
extern int whole_node_test(const job_test_t *test, bool *own_refusal)
{
	uint64_t gpus = test->request->gpus_per_job;
	job_test_t bounded = *test;
	bitstr_t *offered;
	int rc;

	if (!gpus || (gpus < test->min_nodes) ||
	    (gpus >= demand_most_nodes(test, test->nodes)))
		return _find_nodes(test, own_refusal);

	offered = bit_copy(test->nodes);
	bounded.max_nodes = gpus;
	bounded.req_nodes = MIN(test->req_nodes, gpus);
	if ((rc = _find_nodes(&bounded, own_refusal))) {
		job_test_reset(test, offered);
		rc = _find_nodes(test, own_refusal);
	}
	FREE_NULL_BITMAP(offered);
	return rc;
}
