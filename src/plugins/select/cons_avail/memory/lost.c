/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeping jobs off the memory that a node has lost.
 *
 * A question reads the Extra only of the nodes that are known to have a loss,
 * and of those in its answer. If one of the latter has a new loss, all nodes
 * are read, and the question is put once more.
 */

#include "memory/healthy.h"
#include "memory/lost.h"
#include "slurm/job_fields.h"
#include "slurm/nodes.h"
#include "slurm/readings.h"
#include "slurm/request.h"
#include "slurm/settings.h"
#include "slurm/shrink.h"

/* sched/builtin forecasts under the node read lock, beside other readers. */
static bool _may_change_nodes(const job_test_t *test)
{
	return (test->mode == SELECT_MODE_RUN_NOW) ||
	       xstrcmp(slurm_conf.schedtype, "sched/builtin");
}

/* The least memory that a node must have left for the job to use it. */
static uint64_t _least_mb(const job_test_t *test, node_record_t *node)
{
	const struct avail_request *request = test->request;
	struct avail_share share;

	/* Even --mem=0 must hold something: to slurmd, 0 MB is no limit. */
	if (!request->mb)
		return 1;
	if (!request->whole_node)
		return request->mb;
	share = request_read_node(test->job, request, node);
	return avail_least_hold(request, &share, test->max_nodes);
}

static void _drop_too_small(const job_test_t *test, bitstr_t *with_loss,
			    time_t now)
{
	for_each_node(index, with_loss) {
		node_record_t *node = node_record_table_ptr[index];
		uint64_t lost_mb = readings_lost_mb(node, now);

		if (lost_mb &&
		    ((node_usable_mb(node) - lost_mb) < _least_mb(test, node)))
			bit_clear(test->nodes, index);
	}
}

static int _ask_with_known_losses(const job_test_t *test, job_test_f ask,
				  time_t now)
{
	bitstr_t *nodes;
	int rc;

	if (!bit_overlap_any(test->nodes, readings_nodes_with_loss()))
		return ask(test);

	nodes = bit_copy(test->nodes);
	bit_and(nodes, readings_nodes_with_loss());
	_drop_too_small(test, nodes, now);
	if (_may_change_nodes(test))
		shrink_nodes(nodes, now);
	FREE_NULL_BITMAP(nodes);

	if (avail_rule(test->request) == AVAIL_RULE_NODE)
		rc = healthy_test(test, ask, now);
	else
		rc = ask(test);
	shrink_restore();
	return rc;
}

static bool _any_new_loss(bitstr_t *nodes, time_t now)
{
	bitstr_t *known = readings_nodes_with_loss();

	for_each_node(index, nodes)
		if (!bit_test(known, index) &&
		    readings_lost_mb(node_record_table_ptr[index], now))
			return true;
	return false;
}

/*
 * Whether to give a start time to a job that only losses keep from every node.
 * Backfill gets none, so that it keeps no node idle for memory that may not
 * come back. sbatch --test-only gets one, or it would say that the job can
 * never run.
 */
static bool _needs_forecast(const job_test_t *test, bitstr_t *offered)
{
	return (test->mode == SELECT_MODE_WILL_RUN) &&
	       !(test->job->bit_flags & BACKFILL_TEST) &&
	       bit_overlap_any(offered, readings_nodes_with_loss());
}

static int _forecast_after_expiry(const job_test_t *test, job_test_f ask,
				  time_t now)
{
	job_record_t *job = test->job;
	int rc = ask(test);

	if (rc)
		return rc;
	for_each_node(index, test->nodes) {
		node_record_t *node = node_record_table_ptr[index];

		if (readings_lost_mb(node, now))
			job->start_time =
				MAX(job->start_time, readings_expiry(node));
	}
	return SLURM_SUCCESS;
}

/* What an answer may change, beyond what job_test_reset() drops. */
#define ANSWERED_FIELDS (JOB_FIELDS_MEMORY | JOB_FIELDS_START_TIME)

static void _start_over(const job_test_t *test, bitstr_t *offered,
			job_fields_t *asked)
{
	job_test_reset(test, offered);
	job_fields_rewind(asked);
}

extern int lost_test(const job_test_t *test, job_test_f ask)
{
	job_fields_t asked;
	bitstr_t *offered;
	time_t now;
	int rc;

	if (!settings_count_losses() || !test->request->counts_memory ||
	    (test->mode == SELECT_MODE_TEST_ONLY))
		return ask(test);

	offered = bit_copy(test->nodes);
	asked = job_fields_borrow(test->job, ANSWERED_FIELDS);
	now = time(NULL);
	rc = _ask_with_known_losses(test, ask, now);
	if (!rc && _any_new_loss(test->nodes, now)) {
		readings_refresh(now);
		_start_over(test, offered, &asked);
		rc = _ask_with_known_losses(test, ask, now);
	}
	if (rc && _needs_forecast(test, offered)) {
		_start_over(test, offered, &asked);
		rc = _forecast_after_expiry(test, ask, now);
	}
	job_fields_keep(&asked);
	FREE_NULL_BITMAP(offered);
	return rc;
}
