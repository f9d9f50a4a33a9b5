/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The nodes that a partition and a constraint leave, grouped by hardware. */

#include "model/node_types.h"

#include <search.h>
#include <stdlib.h>

#include "constraint.h"
#include "slurm/node.h"
#include "util/exit_status.h"

#define NONE_SUITS UINT64_MAX

struct typed_node {
	const node_info_t *node;
	uint64_t usable_mb;
	uint32_t type;
	uint32_t next_type; /* the position of the next node of another type */
	uint32_t like_count; /* it and the like nodes that follow it */
};

static int _compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static uint64_t _processors(const node_info_t *node)
{
	return ((uint64_t) node->cpus_efctv << 48) |
	       ((uint64_t) node->cpus << 32) |
	       ((uint64_t) node->sockets * node->cores);
}

static int _compare_types(const node_info_t *a, const node_info_t *b)
{
	int order = _compare(_processors(a), _processors(b));

	if (!order)
		order = _compare(a->sockets, b->sockets);
	if (!order)
		order = _compare(a->tmp_disk, b->tmp_disk);
	return order ? order : xstrcmp(a->gres, b->gres);
}

static int _by_type_and_memory(const void *x, const void *y)
{
	const node_info_t *a = *(const node_info_t *const *) x;
	const node_info_t *b = *(const node_info_t *const *) y;
	int order = _compare_types(a, b);

	return order ? order : _compare(node_usable_mb(a), node_usable_mb(b));
}

bool node_types_alike(const node_info_t *a, const node_info_t *b)
{
	return !_by_type_and_memory(&a, &b);
}

static int _by_weight(const void *x, const void *y)
{
	const node_info_t *a = ((const struct typed_node *) x)->node;
	const node_info_t *b = ((const struct typed_node *) y)->node;
	int order = _compare(a->weight, b->weight);

	return order ? order : ((a > b) - (a < b));
}

/* Keeps the array, which is sorted by type and memory. */
static void _group(struct node_types *made, const node_info_t **sorted)
{
	uint32_t count = made->node_count;
	struct typed_node *nodes = xcalloc(count + 1, sizeof(*nodes));

	for (uint32_t i = 0; i < count; i++) {
		if (!i || _compare_types(sorted[i - 1], sorted[i])) {
			xrecalloc(made->types, made->count + 1,
				  sizeof(*made->types));
			made->types[made->count++].nodes = &sorted[i];
		}
		made->types[made->count - 1].count++;
		nodes[i].node = sorted[i];
		nodes[i].usable_mb = node_usable_mb(sorted[i]);
		nodes[i].type = made->count - 1;
	}

	qsort(nodes, count, sizeof(*nodes), _by_weight);
	for (uint32_t i = count, next = count; i--;) {
		if (nodes[i].type != nodes[i + 1].type)
			next = i + 1;
		nodes[i].next_type = next;
		nodes[i].like_count = 1;
		if ((next > (i + 1)) &&
		    (nodes[i].usable_mb == nodes[i + 1].usable_mb))
			nodes[i].like_count += nodes[i + 1].like_count;
	}
	made->nodes = nodes;
}

static void _fill(const struct cluster_state *cluster, struct node_types *made)
{
	const size_t size = sizeof(node_info_t *);
	const node_info_t **nodes =
		xcalloc(cluster->nodes->record_count + 1, size);

	for_each_index(index, made->partition->node_inx) {
		const node_info_t *node = cluster_node(cluster, index);

		if (node &&
		    constraint_test(made->constraint, node->features).allowed)
			nodes[made->node_count++] = node;
	}
	qsort(nodes, made->node_count, size, _by_type_and_memory);
	if (made->node_count)
		_group(made, nodes);
	else
		xfree(nodes);
}

static int _by_key(const void *x, const void *y)
{
	const struct node_types *a = x, *b = y;

	if (a->partition != b->partition)
		return (a->partition > b->partition) ? 1 : -1;
	return xstrcmp(a->constraint, b->constraint);
}

const struct node_types *node_types_get(const struct cluster_state *cluster,
					const partition_info_t *partition,
					const char *constraint)
{
	static void *known;
	struct node_types key = { .partition = partition,
				  .constraint = constraint };
	struct node_types **found = tfind(&key, &known, _by_key), *made;

	if (found)
		return *found;
	made = xmalloc(sizeof(*made));
	*made = key;
	_fill(cluster, made);
	if (!tsearch(made, &known, _by_key))
		die("out of memory");
	return made;
}

const node_info_t *node_types_run(const struct node_types *node_types,
				  uint32_t position, uint32_t *count)
{
	*count = node_types->nodes[position].like_count;
	return node_types->nodes[position].node;
}

/* The least memory with which a node of the type suits. */
static uint64_t _enough_mb(const struct node_type *type, node_test_f suits,
			   void *arg)
{
	uint32_t low = 0, high = type->count - 1;

	if (!suits(type->nodes[high], arg))
		return NONE_SUITS;
	while (low < high) {
		uint32_t middle = (low + high) / 2;

		if (suits(type->nodes[middle], arg))
			high = middle;
		else
			low = middle + 1;
	}
	return node_usable_mb(type->nodes[high]);
}

void node_types_offer(const struct node_types *node_types, node_test_f suits,
		      node_test_f take, void *arg)
{
	uint64_t *enough_mb = xcalloc(node_types->count + 1, sizeof(uint64_t));

	for (uint32_t i = 0; i < node_types->node_count;) {
		const struct typed_node *next = &node_types->nodes[i++];
		uint32_t type = next->type;

		if (enough_mb[type] == NONE_SUITS)
			i = next->next_type;
		else if (next->usable_mb < enough_mb[type])
			continue;
		else if (!suits(next->node, arg))
			enough_mb[type] = _enough_mb(&node_types->types[type],
						     suits, arg);
		else if (take(next->node, arg))
			break;
	}
	xfree(enough_mb);
}
