/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The readings in the nodes' Extra. */

#include <string.h>

#include "avail_loss.h"
#include "slurm/nodes.h"
#include "slurm/readings.h"

/*
 * Keep one byte too many of a huge Extra, so that it still reads as too long.
 */
#define KEPT_BYTES (AVAIL_EXTRA_MAX_BYTES + 1)

typedef struct {
	char *extra;
	struct avail_reading reading;
} entry_t;

/*
 * By node index. An entry is valid for whichever node has the same text, so it
 * does no harm if the index passes to another node.
 */
static entry_t *entries;
static int entry_count;
static bitstr_t *with_loss;

extern void readings_free(void)
{
	for (int i = 0; i < entry_count; i++)
		xfree(entries[i].extra);
	xfree(entries);
	entry_count = 0;
	FREE_NULL_BITMAP(with_loss);
}

static void _fit_node_table(void)
{
	if (entries && (entry_count == node_record_count))
		return;
	readings_free();
	entry_count = node_record_count;
	entries = xcalloc(entry_count, sizeof(*entries));
	with_loss = bit_alloc(entry_count);
}

static const struct avail_reading *_reading(const node_record_t *node)
{
	entry_t *entry = &entries[node->index];
	const char *extra = node->extra ? node->extra : "";

	if (strncmp(extra, entry->extra ? entry->extra : "", KEPT_BYTES) != 0) {
		xfree(entry->extra);
		entry->extra = xstrndup(extra, KEPT_BYTES);
		avail_reading_parse(extra, &entry->reading);
	}
	return &entry->reading;
}

extern uint64_t readings_lost_mb(const node_record_t *node, time_t now)
{
	uint64_t mb;

	_fit_node_table();
	mb = avail_loss_mb(_reading(node), node_usable_mb(node), now);
	if (mb)
		bit_set(with_loss, node->index);
	else
		bit_clear(with_loss, node->index);
	return mb;
}

extern time_t readings_expiry(const node_record_t *node)
{
	return (time_t) entries[node->index].reading.time +
	       AVAIL_LOSS_MAX_AGE_SECONDS;
}

extern bitstr_t *readings_nodes_with_loss(void)
{
	_fit_node_table();
	return with_loss;
}

extern void readings_refresh(time_t now)
{
	for (int i = 0; i < node_record_count; i++)
		if (node_record_table_ptr[i])
			readings_lost_mb(node_record_table_ptr[i], now);
}
