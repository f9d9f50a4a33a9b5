/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counting a node's cores in use, from the rows of cons_tres's partitions. */

#include "fastpath/busy_cores.h"
#include "slurm/cons_tres.h"

/* cons_tres leaves an ended job in some rows until the next question. */
static void _refresh_rows(const job_test_t *test)
{
	for (part_res_record_t *part = *cons_tres.partitions; part;
	     part = part->next) {
		if (compat_rows_are_stale(part)) {
			bitstr_t *none = bit_alloc(bit_size(test->nodes));

			job_test_probe(test, none, job_test_forward);
			FREE_NULL_BITMAP(none);
			return;
		}
	}
}

static void _add_rows(busy_cores_t *busy, const part_res_record_t *part)
{
	for (uint16_t i = 0; i < part->num_rows; i++) {
		if (!part->row[i].row_bitmap || !part->row[i].num_jobs)
			continue;
		xrecalloc(busy->rows, busy->row_count + 1, sizeof(*busy->rows));
		busy->rows[busy->row_count++] = part->row[i].row_bitmap;
	}
}

/*
 * A partition can have jobs on nodes that it no longer has. When cons_tres
 * preempts or looks ahead, it sees them only if the partition is on offer.
 */
static bool _is_on_offer(const part_res_record_t *part, const job_test_t *test)
{
	bitstr_t *nodes = part->part_ptr->node_bitmap;

	return nodes && bit_overlap_any(nodes, test->nodes);
}

extern busy_cores_t busy_cores_read(const job_test_t *test)
{
	busy_cores_t busy = { 0 };

	_refresh_rows(test);
	for (part_res_record_t *part = *cons_tres.partitions; part;
	     part = part->next)
		if (part->row && !compat_rows_are_stale(part) &&
		    _is_on_offer(part, test))
			_add_rows(&busy, part);
	return busy;
}

extern void busy_cores_free(busy_cores_t *busy)
{
	xfree(busy->rows);
	FREE_NULL_BITMAP(busy->scratch);
}

/* A map can be of another size just after a node's hardware has changed. */
static bool _is_core_map(bitstr_t *cores, const node_record_t *node)
{
	return cores && (bit_size(cores) == node->tot_cores);
}

static bitstr_t *_union(busy_cores_t *busy, bitstr_t *one, bitstr_t *other)
{
	if (one != busy->scratch) {
		if (busy->scratch && (bit_size(busy->scratch) != bit_size(one)))
			FREE_NULL_BITMAP(busy->scratch);
		if (!busy->scratch)
			busy->scratch = bit_alloc(bit_size(one));
		bit_copybits(busy->scratch, one);
	}
	bit_or(busy->scratch, other);
	return busy->scratch;
}

extern uint32_t busy_cores_count(busy_cores_t *busy, const node_record_t *node)
{
	bitstr_t *all = NULL;

	for (uint32_t i = 0; i < busy->row_count; i++) {
		bitstr_t *cores = busy->rows[i][node->index];

		if (_is_core_map(cores, node))
			all = all ? _union(busy, all, cores) : cores;
	}
	if (!all)
		return 0;
	if (!node->node_spec_bitmap)
		return bit_set_count(all);
	return _is_core_map(node->node_spec_bitmap, node) ?
		       bit_overlap(all, node->node_spec_bitmap) :
		       0;
}

extern uint32_t busy_cores_most(const node_record_t *node)
{
	/*
	 * Despite its name, node_spec_bitmap has the cores that are not
	 * specialized.
	 */
	return _is_core_map(node->node_spec_bitmap, node) ?
		       bit_set_count(node->node_spec_bitmap) :
		       node->tot_cores;
}
