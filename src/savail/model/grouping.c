/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether nodes that each have room may also go together in one job. */

#include "model/grouping.h"

#include <stdlib.h>

struct search {
	const struct partition_fit *part_fit;
	uint32_t gone;
	const struct node_fit *const *open;
	uint32_t node_count;
	const struct node_fit **group;
	bool *in_group; /* by node index, as switches may share nodes */
	uint32_t count;
	uint32_t most;
};

struct leaf {
	const struct network_switch *network_switch;
	uint32_t open;
};

static void _add(struct search *search, uint32_t index)
{
	if (!search->open[index] || search->in_group[index])
		return;
	search->in_group[index] = true;
	search->group[search->count++] = search->open[index];
}

static void _add_switch(struct search *search, const struct network_switch *one)
{
	for (uint32_t i = 0; i < one->nodes.count; i++)
		_add(search, one->nodes.indexes[i]);
}

/* Whether the job fits the group, which is then emptied. */
static bool _try_group(struct search *search)
{
	bool fits = search->count &&
		    partition_fit_among(search->part_fit, search->gone,
					search->group, search->count);

	search->most = MAX(search->most, search->count);
	while (search->count)
		search->in_group[search->group[--search->count]->index] = false;
	return fits;
}

static bool _fits_anywhere(struct search *search)
{
	for (uint32_t i = 0; i < search->node_count; i++)
		_add(search, i);
	return _try_group(search);
}

static bool _fits_in_a_row(struct search *search)
{
	search->most = 0;
	for (uint32_t i = 0; i < search->node_count; i++) {
		if (search->open[i])
			_add(search, i);
		else if (_try_group(search))
			return true;
	}
	return _try_group(search);
}

static bool _fits_one_switch(struct search *search,
			     const struct topology *topology, bool leaf)
{
	search->most = 0;
	/* The upper switches tend to come last, and to be enough. */
	for (uint32_t i = topology->count; i--;) {
		if (leaf && !topology->switches[i].leaf)
			continue;
		_add_switch(search, &topology->switches[i]);
		if (_try_group(search))
			return true;
	}
	return false;
}

static int _most_open_first(const void *x, const void *y)
{
	const struct leaf *a = x, *b = y;

	return (a->open < b->open) - (a->open > b->open);
}

static bool _fits_leaves(struct search *search, const struct topology *topology,
			 uint32_t allowed)
{
	struct leaf *leaves;
	uint32_t count = 0;

	if (_fits_one_switch(search, topology, true))
		return true;

	leaves = xcalloc(topology->count, sizeof(*leaves));
	for (uint32_t i = 0; i < topology->count; i++) {
		const struct network_switch *one = &topology->switches[i];

		if (!one->leaf)
			continue;
		leaves[count].network_switch = one;
		for (uint32_t j = 0; j < one->nodes.count; j++)
			leaves[count].open +=
				(search->open[one->nodes.indexes[j]] != NULL);
		count++;
	}
	qsort(leaves, count, sizeof(*leaves), _most_open_first);
	for (uint32_t i = 0; i < MIN(count, allowed); i++)
		_add_switch(search, leaves[i].network_switch);
	xfree(leaves);
	return _try_group(search);
}

/* cons_tres then heeds neither the switches nor --contiguous. */
static bool _takes_any_nodes(const struct fit_test *test)
{
	const slurm_conf_t *config = test->cluster->config;
	const struct job_request *request = &test->request;
	bool serial = (request->job->num_cpus == 1) &&
		      xstrcasestr(config->sched_params, "pack_serial_at_end");

	if ((request->max_nodes == 1) &&
	    (serial || COMPAT_ONE_NODE_NEEDS_NO_SWITCH))
		return true;
	return (request->job->bitflags & SPREAD_JOB) ||
	       cluster_is_lln(test->cluster, request->partition);
}

static enum grouping_fault _find_fault(struct search *search,
				       const struct topology *topology)
{
	const struct fit_test *test = &search->part_fit->test;
	const job_info_t *job = test->request.job;
	bool optional = xstrcasestr(test->cluster->config->topology_param,
				    "TopoOptional");

	if (!_fits_anywhere(search))
		return GROUPING_TOO_FEW;
	if (_takes_any_nodes(test))
		return GROUPING_FITS;
	/* cons_tres leaves the switches aside for such a job. */
	if (job->contiguous)
		return _fits_in_a_row(search) ? GROUPING_FITS :
						GROUPING_NOT_CONTIGUOUS;
	if (!topology->count || (optional && !job->req_switch))
		return GROUPING_FITS;
	if (!_fits_one_switch(search, topology, false))
		return GROUPING_NO_COMMON_SWITCH;
	if (job->req_switch && !_fits_leaves(search, topology, job->req_switch))
		return GROUPING_TOO_MANY_SWITCHES;
	return GROUPING_FITS;
}

struct grouping grouping_test(const struct partition_fit *part_fit,
			      const struct topology *topology, uint32_t gone,
			      const struct node_fit *const *open)
{
	uint32_t node_count = part_fit->test.cluster->nodes->record_count;
	struct search search = {
		.part_fit = part_fit,
		.gone = gone,
		.open = open,
		.node_count = node_count,
		.group = xcalloc(node_count + 1, sizeof(struct node_fit *)),
		.in_group = xcalloc(node_count + 1, sizeof(bool)),
	};
	enum grouping_fault fault = _find_fault(&search, topology);

	xfree(search.group);
	xfree(search.in_group);
	return (struct grouping){ fault, search.most };
}
