/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Jobs that ask for all of a node's memory: --mem=0. */

#include "fastpath/fastpath.h"
#include "memory/acct_limits.h"
#include "memory/mem_zero.h"
#include "slurm/allocation.h"
#include "slurm/nodes.h"
#include "slurm/request.h"

static int _ask(const job_test_t *test)
{
	const struct avail_request *request = test->request;
	int rc = fastpath_forward(test);
	allocation_t allocation;

	if (rc || !test->job->job_resrcs ||
	    (!request->max_mb_per_node && !request->max_mb_per_cpu))
		return rc;

	allocation = allocation_read(test);
	avail_size(request, allocation.shares, allocation.count, AVAIL_NO_TRIM);
	allocation_write(&allocation, test);
	allocation_free(&allocation);
	return SLURM_SUCCESS;
}

static void _drop_larger(const job_test_t *test, bitstr_t *nodes, uint64_t mb)
{
	for_each_node(index, nodes) {
		struct avail_share node = request_read_node(
			test->job, test->request, node_record_table_ptr[index]);

		if (avail_least_hold(test->request, &node, 1) > mb)
			bit_clear(nodes, index);
	}
}

static bool _worth_waiting(const job_test_t *test, uint64_t mb)
{
	bitstr_t *nodes = job_test_eligible_nodes(test);
	bool exist;

	_drop_larger(test, nodes, mb);
	exist = job_test_probe(test, nodes, fastpath_forward);
	FREE_NULL_BITMAP(nodes);
	return exist;
}

extern int mem_zero_test(const job_test_t *test)
{
	bitstr_t *offered;
	uint64_t mb;
	int rc;

	if (!acct_limits_enforced(test->job))
		return _ask(test);

	offered = bit_copy(test->nodes);
	if (!(rc = _ask(test)) && acct_limits_want_smaller(test, &mb)) {
		job_test_reset(test, offered);
		_drop_larger(test, test->nodes, mb);
		rc = _ask(test);

		/* With no node that would do, let Slurm name the limit. */
		if (rc && ((test->mode == SELECT_MODE_TEST_ONLY) ||
			   !_worth_waiting(test, mb))) {
			job_test_reset(test, offered);
			rc = _ask(test);
		}
	}
	FREE_NULL_BITMAP(offered);
	return rc;
}
