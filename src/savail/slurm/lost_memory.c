/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The memory that nodes have lost, as the plugin counts it. */

#include "slurm/lost_memory.h"

#include "avail_loss.h"
#include "slurm/node.h"

uint64_t lost_memory_mb(const struct cluster_state *cluster,
			const node_info_t *node)
{
	/* By node index. Each job that is weighed asks about every node. */
	static const node_info_t *read_from;
	static uint64_t *lost_mb;
	const node_info_msg_t *nodes = cluster->nodes;

	if (!lost_memory_counts(cluster))
		return 0;
	if (!lost_mb || (read_from != nodes->node_array)) {
		read_from = nodes->node_array;
		xrecalloc(lost_mb, nodes->record_count + 1, sizeof(*lost_mb));
		for (uint32_t i = 0; i < nodes->record_count; i++) {
			const node_info_t *each = &nodes->node_array[i];
			struct avail_reading reading;

			avail_reading_parse(each->extra, &reading);
			/* The time of the reply, by the controller's clock. */
			lost_mb[i] =
				avail_loss_mb(&reading, node_usable_mb(each),
					      nodes->last_update);
		}
	}
	return lost_mb[node - nodes->node_array];
}
