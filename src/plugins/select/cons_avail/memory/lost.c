/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * cons_avail_live_memory: a node is smaller by the memory that it has lost.
 *
 * A question reads the Extra only of the nodes that are known to have a loss,
 * and of those in its answer. If one of the latter has a new loss, all nodes
 * are read, and the question is put once more.
 */

#include "memory/lost.h"
#include "slurm/nodes.h"
#include "slurm/readings.h"
#include "slurm/settings.h"

typedef struct {
	node_record_t *node;
	uint64_t mb;
} loss_t;

/* The nodes that are smaller at present. */
static loss_t *taken;
static size_t taken_count;

extern void lost_resume(void)
{
	for (size_t i = 0; i < taken_count; i++)
		taken[i].node->mem_spec_limit += taken[i].mb;
}

extern void lost_suspend(void)
{
	for (size_t i = 0; i < taken_count; i++)
		taken[i].node->mem_spec_limit -= taken[i].mb;
}

static void _shrink(bitstr_t *nodes, time_t now)
{
	taken = xcalloc(bit_set_count(nodes) + 1, sizeof(*taken));
	for_each_node(index, nodes) {
		node_record_t *node = node_record_table_ptr[index];
		uint64_t mb = readings_lost_mb(node, now);

		if (mb)
			taken[taken_count++] = (loss_t){ node, mb };
	}
	lost_resume();
}

extern void lost_shrink(bitstr_t *nodes)
{
	if (settings.live_memory)
		_shrink(nodes, time(NULL));
}

extern void lost_restore(void)
{
	lost_suspend();
	xfree(taken);
	taken_count = 0;
}

extern uint64_t lost_taken_mb(const node_record_t *node)
{
	for (size_t i = 0; i < taken_count; i++)
		if (taken[i].node == node)
			return taken[i].mb;
	return 0;
}

/* sched/builtin forecasts under the node read lock, beside other readers. */
static bool _may_change_nodes(const job_test_t *test)
{
	return (test->mode == SELECT_MODE_RUN_NOW) ||
	       xstrcmp(slurm_conf.schedtype, "sched/builtin");
}

static void _drop_too_small(const job_test_t *test, bitstr_t *nodes, time_t now)
{
	const job_details_t *details = test->job->details;
	uint64_t least_mb = details->pn_min_memory & ~MEM_PER_CPU;

	if (details->pn_min_memory & MEM_PER_CPU)
		least_mb = avail_mul(least_mb, details->pn_min_cpus);
	for_each_node(index, nodes) {
		node_record_t *node = node_record_table_ptr[index];

		if ((node_usable_mb(node) - readings_lost_mb(node, now)) <
		    MAX(least_mb, 1))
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
	if (_may_change_nodes(test))
		_shrink(nodes, now);
	else
		_drop_too_small(test, nodes, now);
	FREE_NULL_BITMAP(nodes);

	/* --mem=0 would hold 0 MB there, which to slurmd is no limit. */
	for (size_t i = 0; i < taken_count; i++)
		if (!node_usable_mb(taken[i].node))
			bit_clear(test->nodes, taken[i].node->index);

	rc = ask(test);
	lost_restore();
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
 * Backfill passes over a job that has no forecast, and keeps no node idle for
 * memory that may not come back. sbatch --test-only would report "never".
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
typedef struct {
	bitstr_t *offered;
	uint64_t pn_min_memory;
	time_t start_time;
} question_t;

static void _start_over(const job_test_t *test, const question_t *question)
{
	job_test_reset(test, question->offered);
	test->job->details->pn_min_memory = question->pn_min_memory;
	test->job->start_time = question->start_time;
}

extern int lost_test(const job_test_t *test, job_test_f ask)
{
	question_t question;
	time_t now;
	int rc;

	if (!settings.live_memory || !test->request->counts_memory ||
	    (test->mode == SELECT_MODE_TEST_ONLY))
		return ask(test);

	question = (question_t){
		.offered = bit_copy(test->nodes),
		.pn_min_memory = test->job->details->pn_min_memory,
		.start_time = test->job->start_time,
	};
	now = time(NULL);
	rc = _ask_with_known_losses(test, ask, now);
	if (!rc && _any_new_loss(test->nodes, now)) {
		readings_refresh(now);
		_start_over(test, &question);
		rc = _ask_with_known_losses(test, ask, now);
	}
	if (rc && _needs_forecast(test, question.offered)) {
		_start_over(test, &question);
		rc = _forecast_after_expiry(test, ask, now);
	}
	FREE_NULL_BITMAP(question.offered);
	return rc;
}
