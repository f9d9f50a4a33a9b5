/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Promise 2: a node never hands out more memory than it has. */

#include "memory/overalloc.h"
#include "slurm/nodes.h"
#include "slurm/request.h"

extern node_record_t *overalloc_find_node(const job_record_t *job)
{
	const job_resources_t *resources = job->job_resrcs;
	uint32_t position = 0;

	if (!resources || !resources->memory_allocated)
		return NULL;
	for_each_node(index, resources->node_bitmap) {
		node_record_t *node = node_record_table_ptr[index];

		if (resources->memory_allocated[position] > node_free_mb(node))
			return node;
		if (++position == resources->nhosts)
			break;
	}
	return NULL;
}

extern void overalloc_drop_too_small(const job_test_t *test, bitstr_t *nodes)
{
	struct avail_request stock = *test->request;
	node_record_t *previous = NULL;
	bool too_small = false;

	stock.policy = AVAIL_POLICY_CONS_TRES;
	for_each_node(index, nodes) {
		node_record_t *node = node_record_table_ptr[index];

		if (test->job->gres_list_req || !nodes_alike(node, previous)) {
			struct avail_share share =
				request_read_node(test->job, &stock, node);

			too_small = avail_least_room(&stock, &share,
						     test->max_nodes) >
				    node_usable_mb(node);
		}
		previous = node;
		if (too_small)
			bit_clear(nodes, index);
	}
}
