/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Making nodes smaller by their lost memory, for the length of one question. */

#include <stdlib.h>

#include "slurm/nodes.h"
#include "slurm/readings.h"
#include "slurm/shrink.h"

typedef struct {
	node_record_t *node;
	uint64_t mb;
} loss_t;

/* In order of the nodes' index. */
static loss_t *taken;
static size_t taken_count;
static unsigned int suspensions;

extern void shrink_suspend(void)
{
	if (suspensions++)
		return;
	for (size_t i = 0; i < taken_count; i++)
		taken[i].node->mem_spec_limit -= taken[i].mb;
}

extern void shrink_resume(void)
{
	if (--suspensions)
		return;
	for (size_t i = 0; i < taken_count; i++)
		taken[i].node->mem_spec_limit += taken[i].mb;
}

extern void shrink_nodes(bitstr_t *nodes, time_t now)
{
	shrink_suspend();
	taken = xcalloc(bit_set_count(nodes) + 1, sizeof(*taken));
	for_each_node(index, nodes) {
		node_record_t *node = node_record_table_ptr[index];
		uint64_t mb = readings_lost_mb(node, now);

		if (mb)
			taken[taken_count++] = (loss_t){ node, mb };
	}
	shrink_resume();
}

extern void shrink_restore(void)
{
	shrink_suspend();
	xfree(taken);
	taken_count = 0;
	shrink_resume();
}

static int _by_index(const void *key, const void *item)
{
	const node_record_t *a = key, *b = ((const loss_t *) item)->node;

	return (a->index > b->index) - (a->index < b->index);
}

extern uint64_t shrink_taken_mb(const node_record_t *node)
{
	const loss_t *loss;

	if (!taken_count || suspensions)
		return 0;
	loss = bsearch(node, taken, taken_count, sizeof(*taken), _by_index);
	return loss ? loss->mb : 0;
}

extern uint64_t shrink_lost_mb(const node_record_t *node, time_t now)
{
	uint64_t mb = shrink_taken_mb(node);

	/* A reading is judged against the node's full size. */
	return mb ? mb : readings_lost_mb(node, now);
}
