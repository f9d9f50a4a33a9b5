/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asking cons_tres for nodes by a per-node figure of our own. */

#include "slurm/nodes.h"
#include "slurm/request.h"
#include "memory/node_request.h"
#include "fastpath/shortlist.h"

extern uint32_t node_request_most_nodes(const job_test_t *test,
					bitstr_t *offered)
{
	uint32_t count = bit_set_count(offered);

	if (test->request->task_total)
		count = MIN(count,
			    MAX(test->request->task_total, test->min_nodes));
	return MIN(test->max_nodes, count);
}

/*
 * Where nothing is capped, a job needs the same of any node that can take it.
 * If then its fewest nodes would do as copies of the first, no other matters.
 */
static bool _first_node_settles(const job_test_t *test, bitstr_t *offered,
				node_request_t *wanted)
{
	int first = compat_next_bit(offered, 0);
	struct avail_share node;

	if ((first < 0) || test->request->overcommit ||
	    (avail_rule(test->request) != AVAIL_RULE_TASKS))
		return false;

	node = request_read_node(test->job, test->request,
				 node_record_table_ptr[first]);
	wanted->min_nodes =
		avail_nodes_needed(test->request, &node, test->min_nodes,
				   test->min_nodes, AVAIL_MAY_TRIM, NULL);
	wanted->mb_per_node =
		avail_least_hold(test->request, &node, test->max_nodes);
	return wanted->min_nodes;
}

extern node_request_t node_request_least(const job_test_t *test,
					 bitstr_t *offered)
{
	struct avail_share best = { 0 }, worst = { 0 };
	node_request_t wanted = { 0 };
	node_record_t *previous = NULL;

	if (_first_node_settles(test, offered, &wanted))
		return wanted;

	for_each_node(index, offered) {
		node_record_t *record = node_record_table_ptr[index];
		struct avail_share node;

		if (!test->job->gres_list_req && nodes_alike(record, previous))
			continue;
		node = request_read_node(test->job, test->request, record);
		if (!previous)
			best = worst = node;
		previous = record;
		best.usable_mb = MAX(best.usable_mb, node.usable_mb);
		best.cpus = MAX(best.cpus, node.cpus);
		best.gpus = MAX(best.gpus, node.gpus);
		best.max_tasks = MAX(best.max_tasks, node.max_tasks);
		worst.usable_mb = MIN(worst.usable_mb, node.usable_mb);
		worst.cpus = MIN(worst.cpus, node.cpus);
		worst.all_gpus = MIN(worst.all_gpus, node.all_gpus);
	}
	best.room_mb = best.usable_mb;

	wanted.min_nodes = avail_nodes_needed(
		test->request, &best, test->min_nodes,
		node_request_most_nodes(test, offered), AVAIL_MAY_TRIM, NULL);
	wanted.mb_per_node =
		avail_least_hold(test->request, &worst, test->max_nodes);
	return wanted;
}

/* topology/block refuses a count that is no multiple of --segment. */
static uint32_t _valid_node_count(const job_test_t *test, uint32_t count)
{
	uint32_t segment = MAX(compat_segment_size(test->job), 1);
	uint32_t whole = count + ((segment - (count % segment)) % segment);

	return ((count > test->min_nodes) && (whole <= test->max_nodes)) ?
		       whole :
		       count;
}

extern int node_request_ask(const job_test_t *test, node_request_t wanted)
{
	job_record_t *job = test->job;
	uint64_t own_memory = job->details->pn_min_memory;
	uint64_t own_flag = job->bit_flags & JOB_MEM_SET;
	job_test_t changed = *test;
	int rc;

	changed.min_nodes = _valid_node_count(test, wanted.min_nodes);
	changed.req_nodes = MAX(test->req_nodes, changed.min_nodes);
	/* Zero would mean all of a node's memory. */
	job->details->pn_min_memory = MAX(wanted.mb_per_node, 1);
	job->bit_flags |= JOB_MEM_SET;

	rc = shortlist_forward(&changed);

	job->bit_flags = (job->bit_flags & ~JOB_MEM_SET) | own_flag;
	job->details->pn_min_memory = own_memory;
	return rc;
}
