/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Choosing nodes by the rule that a job's memory falls under. */

#include "slurm/gpus.h"
#include "memory/capped.h"
#include "memory/memory.h"
#include "memory/mem_zero.h"
#include "slurm/nodes.h"
#include "slurm/request.h"
#include "memory/mem_per_gpu.h"
#include "fastpath/fastpath.h"
#include "memory/whole_node.h"

/* Whether a node lacks the memory for all of its CPUs. */
static bool _needs_cap(const job_test_t *test, node_record_t *node)
{
	struct avail_share share =
		request_read_node(test->job, test->request, node);

	return avail_mul(test->request->mb, share.cpus) > share.usable_mb;
}

static bool _any_needs_cap(const job_test_t *test)
{
	node_record_t *previous = NULL;

	for_each_node(index, test->nodes) {
		node_record_t *node = node_record_table_ptr[index];

		if (!nodes_alike(node, previous) && _needs_cap(test, node))
			return true;
		previous = node;
	}
	return false;
}

static int _test_whole_node(const job_test_t *test)
{
	enum avail_rule rule = avail_rule(test->request);

	if (rule == AVAIL_RULE_NODE)
		return mem_zero_test(test);
	if ((rule == AVAIL_RULE_CONS_TRES) ||
	    ((rule == AVAIL_RULE_ALL_CPUS) && !_any_needs_cap(test)))
		return fastpath_forward(test);
	return whole_node_test(test);
}

extern int memory_test(const job_test_t *test)
{
	const struct avail_request *request = test->request;
	bool mem_zero = (avail_rule(request) == AVAIL_RULE_NODE);
	uint64_t *saved = NULL;
	int rc;

	if (!test->request->counts_memory)
		return fastpath_forward(test);
	if (capped_left_to_cons_tres(test, &rc))
		return rc;

	/* Like cons_tres, drop a default that memory by the GPU overrides. */
	if (mem_zero || ((request->unit == AVAIL_PER_GPU) &&
			 (test->mode != SELECT_MODE_TEST_ONLY)))
		test->job->details->pn_min_memory = 0;

	if (!request->whole_node) {
		if (request->unit == AVAIL_PER_GPU)
			return mem_per_gpu_test(test);
		return mem_zero ? mem_zero_test(test) : fastpath_forward(test);
	}

	/*
	 * cons_tres wants memory for all GPUs of a whole node, used or not.
	 * Any figure per GPU would replace a default per CPU or node, though.
	 */
	if ((request->unit == AVAIL_PER_GPU) ||
	    (!request->site_default && !capped_keeps_gpu_default(test)))
		saved = gpus_override_memory(test->job, GPUS_NEGLIGIBLE_MB);
	rc = _test_whole_node(test);
	gpus_restore_memory(test->job, saved);
	return rc;
}

/* Such as "2000,1000(x3)", in the manner of SLURM_TASKS_PER_NODE. */
static char *_format_holds(const job_resources_t *resources)
{
	const uint64_t *mb = resources->memory_allocated;
	char *text = NULL;

	for (uint32_t i = 0, run; i < resources->nhosts; i += run) {
		for (run = 1; (i + run) < resources->nhosts; run++)
			if (mb[i + run] != mb[i])
				break;
		xstrfmtcat(text, "%s%" PRIu64, i ? "," : "", mb[i]);
		if (run > 1)
			xstrfmtcat(text, "(x%u)", run);
	}
	return text;
}

extern void memory_log(const job_test_t *test, int rc)
{
	const struct avail_request *request = test->request;
	job_resources_t *resources = test->job->job_resrcs;
	enum avail_rule rule = avail_rule(request);
	char *result = NULL;

	if (!(slurm_conf.debug_flags & DEBUG_FLAG_SELECT_TYPE) ||
	    (rule == AVAIL_RULE_CONS_TRES))
		return;

	if (!rc && resources) {
		char *holds = _format_holds(resources);

		xstrfmtcat(result, "holds %s MB on %s", holds,
			   resources->nodes);
		xfree(holds);
	} else if (rc && (test->mode == SELECT_MODE_TEST_ONLY)) {
		result = xstrdup("can never fit on the nodes offered");
	} else {
		return;
	}

	/* Not log_flag(), which also needs SlurmctldDebug=verbose. */
	info("%pJ %s: %s %" PRIu64 " MB per %s, %s", test->job, result,
	     request->site_default ? "the default of" : "its own", request->mb,
	     avail_unit_name(request->unit), avail_rule_text(rule));
	xfree(result);
}
