/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a job could ever run, asked about a few of the nodes. */

#include "fastpath/few_nodes.h"
#include "job_spec.h"
#include "slurm/nodes.h"
#include "slurm/settings.h"

#define SPARE_NODES 4
/*
 * Try a few nodes only if they are at most one in this many of the offer. A
 * failed try then adds little to the whole question.
 */
#define LEAST_SAVING 8

static int _spans_nodes(void *x, void *unused)
{
	const gres_job_state_t *gres = ((gres_state_t *) x)->gres_data;

	(void) unused;
	return gres->gres_per_job || gres->gres_per_socket ||
	       gres->gres_per_task || job_spec_given(gres->ntasks_per_gres);
}

/*
 * Slurm uses the chosen nodes themselves in two cases. For a count of features
 * it then requires them, and under max_powered_nodes it counts those that are
 * powered down.
 */
extern bool few_nodes_may_answer(const job_test_t *test)
{
	return (test->mode == SELECT_MODE_TEST_ONLY) &&
	       !xstrchr(test->job->details->features_use, '*') &&
	       !xstrcasestr(slurm_conf.slurmctld_params, "max_powered_nodes") &&
	       (test->request->unit != AVAIL_PER_GPU);
}

static bool _wants_like_shares(const job_test_t *test)
{
	job_record_t *job = test->job;

	return (test->req_nodes <= test->min_nodes) &&
	       !job->details->req_node_bitmap && !job->details->contiguous &&
	       !job->license_list && !job->req_switch &&
	       !(job->bit_flags & (SPREAD_JOB | GRES_ENFORCE_BIND)) &&
	       !compat_lists_node_counts(job) &&
	       (!job->gres_list_req ||
		!list_find_first(job->gres_list_req, _spans_nodes, job));
}

static const char *_gres(const node_record_t *node)
{
	return node->gres ? node->gres : node->config_ptr->gres;
}

/*
 * Whether it makes no difference which nodes are chosen. It does if our rules
 * size the job by its nodes, or if Slurm counts all GRES of its whole nodes
 * against its limits.
 */
static bool _any_node_serves(const job_test_t *test, node_record_t *first)
{
	bool whole_node = test->request->whole_node;

	if ((test->max_nodes == 1) && !whole_node &&
	    (avail_rule(test->request) == AVAIL_RULE_CONS_TRES))
		return true;
	for_each_node(index, test->nodes) {
		node_record_t *node = node_record_table_ptr[index];

		if (!nodes_alike(node, first) ||
		    (whole_node && xstrcmp(_gres(node), _gres(first))))
			return false;
	}
	return true;
}

static void _keep_first(bitstr_t *nodes, uint64_t count)
{
	for_each_node(index, nodes) {
		if (!count--) {
			bit_nclear(nodes, index, bit_size(nodes) - 1);
			return;
		}
	}
}

extern bool few_nodes_fit(const job_test_t *test)
{
	int index = compat_next_bit(test->nodes, 0);
	node_record_t *first;
	bitstr_t *offered;
	uint64_t count;
	bool fits;

	if ((index < 0) || !few_nodes_may_answer(test) ||
	    !_wants_like_shares(test))
		return false;
	first = node_record_table_ptr[index];
	count = test->job->details->min_cpus / MAX(first->cpus_efctv, 1);
	count = (2 * MAX(count, test->min_nodes)) + SPARE_NODES;
	if (((count * LEAST_SAVING) > (uint64_t) bit_set_count(test->nodes)) ||
	    !_any_node_serves(test, first))
		return false;

	if (settings_log_shortlists())
		info("%pJ is tried on the first %" PRIu64 " nodes", test->job,
		     count);
	offered = bit_copy(test->nodes);
	_keep_first(test->nodes, count);
	if (!(fits = !job_test_forward(test)))
		job_test_reset(test, offered);
	FREE_NULL_BITMAP(offered);
	return fits;
}
