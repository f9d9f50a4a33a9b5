/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finding a healthy node for a job that takes whatever a node has. */

#include <stdlib.h>

#include "memory/healthy.h"
#include "memory/memory.h"
#include "slurm/anywhere.h"
#include "slurm/nodes.h"
#include "slurm/readings.h"
#include "slurm/shrink.h"

/* A job must not wait for a node that may stay out of its reach for weeks. */
#define OUT_OF_SERVICE \
	(NODE_STATE_DRAIN | NODE_STATE_FAIL | NODE_STATE_NO_RESPOND)

static bool _may_become_free(const job_record_t *job, const node_record_t *node)
{
	return !IS_NODE_DOWN(node) && !IS_NODE_FUTURE(node) &&
	       !(node->node_state & OUT_OF_SERVICE) &&
	       (job->resv_ptr || !(node->node_state & NODE_STATE_RES));
}

static void _keep_healthy(const job_test_t *probe)
{
	bitstr_t *had_loss = readings_nodes_with_loss();
	time_t now = time(NULL);

	for_each_node(index, probe->nodes) {
		node_record_t *node = node_record_table_ptr[index];

		if (!_may_become_free(probe->job, node) ||
		    (bit_test(had_loss, index) && shrink_lost_mb(node, now)))
			bit_clear(probe->nodes, index);
	}
}

static void _drop_worse(bitstr_t *nodes, uint64_t lost_mb, time_t now)
{
	for_each_node(index, nodes)
		if (shrink_lost_mb(node_record_table_ptr[index], now) > lost_mb)
			bit_clear(nodes, index);
}

static bool _fits_within(const job_test_t *test, bitstr_t *free_nodes,
			 uint64_t lost_mb, time_t now)
{
	bitstr_t *nodes = bit_copy(free_nodes);
	bool fits;

	_drop_worse(nodes, lost_mb, now);
	fits = job_test_probe(test, nodes, memory_test);
	FREE_NULL_BITMAP(nodes);
	return fits;
}

static int _ascending(const void *x, const void *y)
{
	uint64_t a = *(const uint64_t *) x, b = *(const uint64_t *) y;

	return (a > b) - (a < b);
}

/*
 * The least loss that the job must accept to start now. UINT64_MAX if it cannot
 * start.
 */
static uint64_t _least_loss(const job_test_t *test, bitstr_t *offered,
			    time_t now)
{
	uint64_t *losses = xcalloc(bit_set_count(offered) + 1, sizeof(*losses));
	bitstr_t *free_nodes = bit_copy(offered);
	size_t count = 0, low, high;
	uint64_t least;

	for_each_node(index, free_nodes) {
		node_record_t *node = node_record_table_ptr[index];

		if (node_allocated_mb(node))
			bit_clear(free_nodes, index);
		else
			losses[count++] = shrink_lost_mb(node, now);
	}
	qsort(losses, count, sizeof(*losses), _ascending);
	losses[count] = UINT64_MAX;

	/* Try the least that could do first: it nearly always does. */
	low = MIN(test->min_nodes - 1, count);
	high = count;
	for (size_t next = low; low < high; next = (low + high) / 2) {
		if (_fits_within(test, free_nodes, losses[next], now))
			high = next;
		else
			low = next + 1;
	}
	least = losses[high];
	FREE_NULL_BITMAP(free_nodes);
	xfree(losses);
	return least;
}

extern int healthy_test(const job_test_t *test, job_test_f ask, time_t now)
{
	bitstr_t *offered = bit_copy(test->nodes);
	int rc;

	bit_and_not(test->nodes, readings_nodes_with_loss());
	rc = (bit_ffs(test->nodes) >= 0) ? ask(test) : job_test_refuse(test);
	if (rc && bit_overlap_any(offered, readings_nodes_with_loss()) &&
	    !anywhere_fits(test, _keep_healthy, memory_test)) {
		_drop_worse(offered, _least_loss(test, offered, now), now);
		job_test_reset(test, offered);
		rc = ask(test);
	}
	FREE_NULL_BITMAP(offered);
	return rc;
}
