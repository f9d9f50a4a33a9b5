/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Choosing nodes by the rule that a job's memory falls under. */

#include <stdlib.h>

#include "fastpath/fastpath.h"
#include "memory/deferral.h"
#include "memory/max_mem.h"
#include "memory/mem_per_gpu.h"
#include "memory/mem_zero.h"
#include "memory/memory.h"
#include "memory/overalloc.h"
#include "memory/whole_node.h"
#include "node_figures.h"
#include "slurm/gpus.h"
#include "slurm/job_fields.h"
#include "slurm/shrink.h"

static int _test_by_rule(const job_test_t *test, bool *own_refusal)
{
	enum avail_rule rule = avail_rule(test->request);

	if (rule == AVAIL_RULE_NODE)
		return mem_zero_test(test);
	if (rule == AVAIL_RULE_CONS_TRES)
		return fastpath_forward(test);
	return whole_node_test(test, own_refusal);
}

/*
 * On a whole node, cons_tres looks for --mem-per-gpu times all GPUs, used or
 * not. It also looks for DefMemPerGPU if the job has a figure of its own. So
 * show it a negligible figure per GPU.
 */
static int _test_sized(const job_test_t *test, bool *own_refusal)
{
	const struct avail_request *request = test->request;
	job_fields_t own;
	int rc;

	if ((request->unit != AVAIL_PER_GPU) && !request->replaced_mb_per_gpu)
		return _test_by_rule(test, own_refusal);

	own = job_fields_borrow(test->job, JOB_FIELDS_GPU_MEMORY);
	gpus_set_memory(test->job, GPUS_NEGLIGIBLE_MB);
	rc = _test_by_rule(test, own_refusal);
	job_fields_restore(&own);
	return rc;
}

static int _ask_sized(const job_test_t *test)
{
	bool own_refusal;

	return _test_sized(test, &own_refusal);
}

static bool _ever_fits_sized(const job_test_t *test)
{
	bitstr_t *nodes = job_test_eligible_nodes(test);
	bool fits;

	shrink_suspend();
	fits = job_test_probe(test, nodes, _ask_sized);
	shrink_resume();
	FREE_NULL_BITMAP(nodes);
	return fits;
}

static bool _cons_tres_places(const job_test_t *test, bitstr_t *offered)
{
	job_test_reset(test, offered);
	overalloc_drop_too_small(test, test->nodes);
	return bit_set_count(test->nodes) && !fastpath_forward(test) &&
	       !overalloc_find_node(test->job);
}

/*
 * Whether min_cpus is too low for the job's tasks, as it is after "scontrol
 * update NumTasks". cons_tres may then choose a node of too few CPUs.
 */
static bool _understates_cpus(const job_test_t *test)
{
	const struct avail_request *request = test->request;

	return !request->overcommit &&
	       (test->job->details->min_cpus <
		avail_mul(request->task_total, request->cpus_per_task));
}

/*
 * If our sizing could never place the job, it still runs where cons_tres would
 * run it. If our sizing could place it on nodes that are busy, it waits for
 * those, as its tasks have their memory there.
 */
static int _test_whole_node(const job_test_t *test)
{
	bitstr_t *offered = bit_copy(test->nodes);
	job_fields_t asked =
		job_fields_borrow(test->job, JOB_FIELDS_START_TIME);
	bool own_refusal = false;
	int rc = _test_sized(test, &own_refusal);

	if (rc && (own_refusal || _understates_cpus(test)) &&
	    !max_mem_binds(test)) {
		/*
		 * _ever_fits_sized() drops cons_tres's answer, so ask for it
		 * again.
		 */
		if (_cons_tres_places(test, offered) &&
		    (!own_refusal || (!_ever_fits_sized(test) &&
				      _cons_tres_places(test, offered)))) {
			rc = SLURM_SUCCESS;
		} else {
			job_fields_rewind(&asked);
			job_test_refuse(test);
		}
	}
	job_fields_keep(&asked);
	FREE_NULL_BITMAP(offered);
	return rc;
}

/* Like cons_tres, drop a default that memory by the GPU overrides. */
static void _keep_only_memory_per_gpu(const job_test_t *test)
{
	test->job->details->pn_min_memory = 0;
	/*
	 * Without this, cons_tres's first answer takes that zero for --mem=0.
	 */
	if (test->request->site_default)
		gpus_set_default_memory(test->job, test->request->mb);
}

extern int memory_test(const job_test_t *test)
{
	const struct avail_request *request = test->request;
	bool by_gpu = (request->unit == AVAIL_PER_GPU);
	int rc;

	if (!request->counts_memory)
		return fastpath_forward(test);

	/*
	 * Drop any figure that acct_limits_correct_guess() gave a --mem=0 job.
	 */
	if (avail_rule(request) == AVAIL_RULE_NODE)
		test->job->details->pn_min_memory = 0;
	else if (by_gpu && (test->mode != SELECT_MODE_TEST_ONLY))
		_keep_only_memory_per_gpu(test);

	if (deferral_answers(test, &rc))
		return rc;
	if (request->whole_node)
		return _test_whole_node(test);
	return by_gpu ? mem_per_gpu_test(test) : _ask_sized(test);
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
		char *holds = node_figures_format(resources->memory_allocated,
						  resources->nhosts);

		xstrfmtcat(result, "holds %s MB on %s", holds,
			   resources->nodes);
		free(holds);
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
