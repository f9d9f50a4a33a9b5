/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asking cons_tres for nodes by a per-node figure of our own. */

#include "fastpath/fastpath.h"
#include "memory/demand.h"
#include "slurm/job_fields.h"
#include "slurm/nodes.h"
#include "slurm/request.h"

extern uint32_t demand_most_nodes(const job_test_t *test, bitstr_t *offered)
{
	uint32_t count = bit_set_count(offered);

	if (test->request->task_total)
		count = MIN(count,
			    MAX(test->request->task_total, test->min_nodes));
	return MIN(test->max_nodes, count);
}

/* The most tasks that the node has the CPUs and the memory for. */
static uint64_t _task_slots(const struct avail_request *request,
			    const struct avail_share *node)
{
	uint64_t cpus = MIN(node->cpus, avail_div(node->room_mb, request->mb));

	return MAX(cpus / MAX(request->cpus_per_task, 1), 1);
}

/*
 * The memory that every node needs for the tasks that the other nodes cannot
 * take, if each of those takes "slots" tasks. With 10 tasks on two nodes and 6
 * slots, each node needs the memory of 4. Zero if one task may be all.
 */
static uint64_t _mb_left_by_others(const job_test_t *test, uint32_t most_nodes,
				   uint64_t slots)
{
	const struct avail_request *request = test->request;
	uint64_t tasks = avail_sub(request->tasks,
				   avail_mul(avail_sub(most_nodes, 1), slots));

	if ((tasks < 2) || (request->unit != AVAIL_PER_CPU) ||
	    !request->tasks_given || request->tasks_per_node ||
	    request->overcommit || request_lists_tasks(test->job))
		return 0;
	return avail_mul(request->mb, tasks * MAX(request->cpus_per_task, 1));
}

/*
 * A short cut that looks at one node only. Under the Tasks rule a task needs
 * the same memory on any node. So if the job fits on -N copies of the first
 * node, its least demand is known.
 */
static bool _first_node_settles(const job_test_t *test, bitstr_t *offered,
				demand_t *wanted)
{
	int first = compat_next_bit(offered, 0);
	struct avail_share node;

	if ((first < 0) || test->request->overcommit ||
	    (avail_rule(test->request) != AVAIL_RULE_TASKS))
		return false;

	node = request_read_node(test->job, test->request,
				 node_record_table_ptr[first]);
	/*
	 * Look at all nodes first: that is cheap, and can save a second
	 * will-run test.
	 */
	if ((test->mode == SELECT_MODE_WILL_RUN) &&
	    _mb_left_by_others(test, test->max_nodes,
			       _task_slots(test->request, &node)))
		return false;
	wanted->min_nodes =
		avail_nodes_needed(test->request, &node, test->min_nodes,
				   test->min_nodes, AVAIL_MAY_TRIM, NULL);
	wanted->mb_per_node =
		avail_least_hold(test->request, &node, test->max_nodes);
	return wanted->min_nodes;
}

extern demand_t demand_least(const job_test_t *test, bitstr_t *offered)
{
	struct avail_share best = { 0 }, worst = { 0 };
	demand_t wanted = { 0 };
	node_record_t *previous = NULL;
	uint64_t slots = 0;
	uint32_t most_nodes;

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
		slots = MAX(slots, _task_slots(test->request, &node));
		best.room_mb = MAX(best.room_mb, node.room_mb);
		best.cpus = MAX(best.cpus, node.cpus);
		best.gpus = MAX(best.gpus, node.gpus);
		best.max_tasks = MAX(best.max_tasks, node.max_tasks);
		worst.usable_mb = MIN(worst.usable_mb, node.usable_mb);
		worst.cpus = MIN(worst.cpus, node.cpus);
		worst.all_gpus = MIN(worst.all_gpus, node.all_gpus);
	}
	best.usable_mb = best.room_mb;

	most_nodes = demand_most_nodes(test, offered);
	wanted.min_nodes =
		avail_nodes_needed(test->request, &best, test->min_nodes,
				   most_nodes, AVAIL_MAY_TRIM, NULL);
	wanted.mb_per_node = avail_max(
		avail_least_hold(test->request, &worst, test->max_nodes),
		_mb_left_by_others(test, most_nodes, slots));
	return wanted;
}

/*
 * The smallest size of node, above above_mb, such that the job would fit on
 * nodes of that size alone. Zero if there is none.
 */
static uint64_t _ample_mb(const job_test_t *test, bitstr_t *offered,
			  uint64_t above_mb)
{
	uint32_t most_nodes = demand_most_nodes(test, offered);
	node_record_t *previous = NULL;
	uint64_t least = 0;

	for_each_node(index, offered) {
		node_record_t *record = node_record_table_ptr[index];
		struct avail_share node;

		if (!test->job->gres_list_req && nodes_alike(record, previous))
			continue;
		previous = record;
		node = request_read_node(test->job, test->request, record);
		if ((node.room_mb > above_mb) &&
		    (!least || (node.room_mb < least)) &&
		    avail_nodes_needed(test->request, &node, test->min_nodes,
				       most_nodes, AVAIL_NO_TRIM, NULL))
			least = node.room_mb;
	}
	return least;
}

extern uint64_t demand_too_small_mb(const job_test_t *test, bitstr_t *offered,
				    uint64_t known_mb)
{
	uint64_t ample = _ample_mb(test, offered, known_mb), most = known_mb;

	for_each_node(index, offered) {
		uint64_t mb = node_usable_mb(node_record_table_ptr[index]);

		if (mb < ample)
			most = MAX(most, mb);
	}
	return most;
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

extern int demand_ask(const job_test_t *test, demand_t wanted)
{
	job_record_t *job = test->job;
	job_fields_t own =
		job_fields_borrow(job, JOB_FIELDS_MEMORY | JOB_FIELDS_FLAGS);
	job_test_t changed = *test;
	int rc;

	changed.min_nodes = _valid_node_count(test, wanted.min_nodes);
	changed.req_nodes = MAX(test->req_nodes, changed.min_nodes);
	/* Zero would mean all of a node's memory. */
	job->details->pn_min_memory = MAX(wanted.mb_per_node, 1);
	job->bit_flags |= JOB_MEM_SET;
	rc = fastpath_forward(&changed);
	job_fields_restore(&own);
	return rc;
}
