/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The nodes that a partition and a constraint leave, grouped by hardware. */

#include "fit/node_types.h"

#include <search.h>
#include <stdlib.h>

#include "fit/constraint.h"
#include "slurm/node.h"
#include "util/status.h"

/* One amount of memory that nodes of a model have. */
struct size {
	const node_info_t *node;
	const node_info_t *favourite; /* of this size and the larger ones */
};

/* Nodes that differ only in memory. */
struct model {
	struct size *sizes; /* in ascending order */
	uint32_t count;
};

struct node_types {
	const partition_info_t *partition;
	const char *constraint;
	uint32_t node_count;
	struct model *models; /* the one with the favourite node first */
	uint32_t model_count;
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

static int _compare_models(const node_info_t *a, const node_info_t *b)
{
	int order = _compare(_processors(a), _processors(b));

	return order ? order : xstrcmp(a->gres, b->gres);
}

static int _compare_favour(const node_info_t *a, const node_info_t *b)
{
	int order = _compare(a->weight, b->weight);

	return order ? order : ((a > b) - (a < b));
}

static int _by_model_and_size(const void *x, const void *y)
{
	const node_info_t *a = ((const struct size *) x)->node;
	const node_info_t *b = ((const struct size *) y)->node;
	int order = _compare_models(a, b);

	if (!order)
		order = _compare(node_usable_mb(a), node_usable_mb(b));
	return order ? order : _compare_favour(a, b);
}

static int _by_favour(const void *x, const void *y)
{
	return _compare_favour(((const struct model *) x)->sizes->favourite,
			       ((const struct model *) y)->sizes->favourite);
}

/* Takes the sorted nodes of one model. */
static struct model _make_model(struct size *nodes, uint32_t count)
{
	struct model model = { 0 };

	for (uint32_t i = 0; i < count; i++)
		if (!i || (node_usable_mb(nodes[i].node) !=
			   node_usable_mb(nodes[model.count - 1].node)))
			nodes[model.count++] = nodes[i];
	for (uint32_t i = model.count - 1; i > 0; i--)
		if (_compare_favour(nodes[i].favourite,
				    nodes[i - 1].favourite) < 0)
			nodes[i - 1].favourite = nodes[i].favourite;

	model.sizes = xcalloc(model.count, sizeof(*nodes));
	memcpy(model.sizes, nodes, model.count * sizeof(*nodes));
	return model;
}

static void _fill(const struct cluster_state *cluster,
		  struct node_types *node_types)
{
	struct size *nodes =
		xcalloc(cluster->nodes->record_count + 1, sizeof(*nodes));
	uint32_t count = 0;

	for_each_index(index, node_types->partition->node_inx) {
		const node_info_t *node = cluster_node(cluster, index);

		if (node &&
		    constraint_test(node_types->constraint, node->features)
			    .allowed)
			nodes[count++] = (struct size){ node, node };
	}
	qsort(nodes, count, sizeof(*nodes), _by_model_and_size);
	node_types->node_count = count;

	for (uint32_t first = 0, end = 0; first < count; first = end) {
		while ((end < count) &&
		       !_compare_models(nodes[first].node, nodes[end].node))
			end++;
		xrecalloc(node_types->models, node_types->model_count + 1,
			  sizeof(struct model));
		node_types->models[node_types->model_count++] =
			_make_model(&nodes[first], end - first);
	}
	if (count)
		qsort(node_types->models, node_types->model_count,
		      sizeof(struct model), _by_favour);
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

uint32_t node_types_node_count(const struct node_types *node_types)
{
	return node_types->node_count;
}

static const node_info_t *_choose_size(const struct model *model,
				       node_types_fits_f fits, void *arg)
{
	uint32_t too_small = 0, enough = model->count - 1;

	if (fits(model->sizes[0].node, arg))
		return model->sizes[0].favourite;
	if (!enough || !fits(model->sizes[enough].node, arg))
		return NULL;
	while ((enough - too_small) > 1) {
		uint32_t middle = (too_small + enough) / 2;

		if (fits(model->sizes[middle].node, arg))
			enough = middle;
		else
			too_small = middle;
	}
	return model->sizes[enough].favourite;
}

const node_info_t *node_types_choose(const struct node_types *node_types,
				     node_types_fits_f fits, void *arg)
{
	const node_info_t *best = NULL;

	for (uint32_t i = 0; i < node_types->model_count; i++) {
		const struct model *model = &node_types->models[i];
		const node_info_t *node;

		if (best &&
		    (_compare_favour(best, model->sizes->favourite) < 0))
			break;
		node = _choose_size(model, fits, arg);
		if (node && (!best || (_compare_favour(node, best) < 0)))
			best = node;
	}
	return best;
}
