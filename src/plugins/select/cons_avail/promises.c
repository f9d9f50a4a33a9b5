/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Placing a job: the three promises, put together. */

#include "exclusive/exclusivity.h"
#include "fastpath/fastpath.h"
#include "memory/acct_limits.h"
#include "memory/lost.h"
#include "memory/max_mem.h"
#include "memory/memory.h"
#include "memory/overalloc.h"
#include "promises.h"
#include "slurm/request.h"

/* No rule should get this far, and none may get further. */
static int _last_check(const job_test_t *test)
{
	node_record_t *node = overalloc_find_node(test->job);

	if (!node)
		return SLURM_SUCCESS;
	error("%s: not starting %pJ, as node %s lacks the memory that it would hold",
	      plugin_type, test->job, node->name);
	return job_test_refuse(test);
}

static int _place(const job_test_t *test)
{
	int rc = exclusivity_test(test);

	if (!test->request->counts_memory)
		return rc;

	if (!rc)
		rc = max_mem_escaped(test) ? job_test_refuse(test) :
					     _last_check(test);
	if (!rc)
		acct_limits_correct_guess(test);
	else
		max_mem_keep_queued(test, memory_test);
	return rc;
}

static int _place_with_losses(const job_test_t *test)
{
	return lost_test(test, _place);
}

extern int promises_test(const job_test_t *question)
{
	struct avail_request request = request_read(question->job);
	job_test_t test = *question;
	int rc;

	test.request = &request;
	max_mem_take_list_back(&test);
	max_mem_bind_every_node(&test, &request);
	rc = fastpath_place(&test, _place_with_losses);
	if (request.counts_memory)
		memory_log(&test, rc);
	return rc;
}
