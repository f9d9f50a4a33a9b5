/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Floor 2: leaving to cons_tres the jobs that it would start. */

#include "fastpath/fastpath.h"
#include "memory/deferral.h"
#include "memory/max_mem.h"
#include "memory/mem_zero.h"
#include "memory/overalloc.h"
#include "slurm/allocation.h"
#include "slurm/anywhere.h"
#include "slurm/nodes.h"

/* This bounds the time spent under the controller's locks. */
#define MAX_RETRIES 8

static int _ask(const job_test_t *test)
{
	if (avail_rule(test->request) == AVAIL_RULE_NODE)
		return mem_zero_test(test);
	return fastpath_forward(test);
}

/* For one type of GPU among several, cons_tres can give more than is free. */
static int _ask_within_memory(const job_test_t *test, bitstr_t *offer)
{
	for (int retry = 0; (retry <= MAX_RETRIES) && (bit_ffs(offer) >= 0);
	     retry++) {
		node_record_t *node;
		int rc;

		job_test_reset(test, offer);
		if ((rc = _ask(test)) ||
		    !(node = overalloc_find_node(test->job)))
			return rc;
		bit_clear(offer, node->index);
	}
	return job_test_refuse(test);
}

static void _keep_large_nodes(const job_test_t *probe)
{
	if (max_mem_binds(probe))
		bit_clear_all(probe->nodes);
	else
		overalloc_drop_too_small(probe, probe->nodes);
}

/* cons_tres may then charge a node for another's threads: see allocation.h. */
static bool _miscounts_threads(const job_test_t *test)
{
	return (test->request->threads_per_core == 1) &&
	       allocation_mixes_threads(test->nodes);
}

/*
 * 1. Find the nodes on offer that are large enough for cons_tres. If all are,
 *    our sizing has nothing to add, and its answer is final.
 * 2. Ask it. If the job has a place, that is the answer.
 * 3. If cons_tres could start the job anywhere, even on nodes that are busy or
 *    down, the job is its own. Offer it the large nodes alone, as it can settle
 *    on a small one and then give up.
 * 4. Where it miscounts threads, it accepts jobs that it then never starts. Our
 *    sizing gets those, but only the large nodes, where they hold no less.
 */
static bool _defer(const job_test_t *test, bitstr_t *offered, int *rc)
{
	/* It would accept a job by the GPU for nodes that are too small. */
	bool by_gpu = (test->request->unit == AVAIL_PER_GPU);
	job_test_t large = *test;
	bool all_large, settled;

	/* Step 1 */
	large.nodes = bit_copy(offered);
	_keep_large_nodes(&large);
	all_large = bit_equal(large.nodes, offered) && !max_mem_binds(test);
	settled = all_large && !test->request->replaced_mb_per_gpu &&
		  !_miscounts_threads(&large);

	/* Step 2 */
	if (by_gpu || (!all_large && (bit_ffs(large.nodes) < 0)))
		*rc = _ask_within_memory(test, large.nodes);
	else
		*rc = _ask(test);
	settled |= (*rc == SLURM_SUCCESS);

	/* Step 3 */
	if (!settled &&
	    anywhere_fits(test, _keep_large_nodes, fastpath_forward)) {
		bool miscounts = _miscounts_threads(&large);

		bit_copybits(offered, large.nodes);
		if (!by_gpu && !all_large)
			*rc = _ask_within_memory(test, large.nodes);
		/* Step 4 */
		settled = !*rc || !miscounts;
	}
	FREE_NULL_BITMAP(large.nodes);
	return settled;
}

/*
 * A job whose own figure replaces DefMemPerGPU holds the same on any node, so
 * it need not wait for cons_tres's choice. It still takes that choice if it is
 * free.
 */
static bool _prefers_cons_tres(const job_test_t *test)
{
	return test->request->replaced_mb_per_gpu &&
	       (avail_rule(test->request) == AVAIL_RULE_CONS_TRES) &&
	       (test->mode != SELECT_MODE_TEST_ONLY);
}

extern bool deferral_answers(const job_test_t *test, int *rc)
{
	bool defers = avail_defers_to_cons_tres(test->request);
	bitstr_t *offered;
	bool settled;

	if (!defers && !_prefers_cons_tres(test))
		return false;

	offered = bit_copy(test->nodes);
	if (defers)
		settled = _defer(test, offered, rc);
	else
		settled = !(*rc = job_test_now_only(test, fastpath_forward));
	if (!settled)
		job_test_reset(test, offered);
	FREE_NULL_BITMAP(offered);
	return settled;
}
