/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Promise 2: a node never hands out more memory than it has. */

#include "memory/overalloc.h"
#include "slurm/nodes.h"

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
