/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From the names in Slurm's host ranges to node indexes. */

#include "util/node_names.h"

#include <stdlib.h>

#include "util/hosts.h"

static int _has_name(const void *name, const void *node)
{
	return strcmp(name, (*(const node_info_t *const *) node)->name);
}

static int _by_name(const void *x, const void *y)
{
	return _has_name((*(const node_info_t *const *) x)->name, y);
}

struct node_names node_names_index(const node_info_msg_t *nodes)
{
	uint32_t count = nodes->record_count;
	struct node_names names = {
		.first = nodes->node_array,
		.sorted = xcalloc(count + 1, sizeof(node_info_t *)),
	};

	for (uint32_t i = 0; i < count; i++)
		if (nodes->node_array[i].name)
			names.sorted[names.count++] = &nodes->node_array[i];
	qsort(names.sorted, names.count, sizeof(node_info_t *), _by_name);
	return names;
}

const node_info_t *node_names_lookup(const struct node_names *names,
				     const char *name)
{
	const node_info_t **node = bsearch(name, names->sorted, names->count,
					   sizeof(node_info_t *), _has_name);

	return node ? *node : NULL;
}

bool *node_names_select(const node_info_msg_t *nodes, const char *ranges,
			hostlist_ptr unknown)
{
	bool *selected = xcalloc(nodes->record_count + 1, sizeof(*selected));
	struct node_names names = node_names_index(nodes);
	hostlist_ptr hosts = hosts_new(ranges);
	char *name;

	while ((name = slurm_hostlist_shift(hosts))) {
		const node_info_t *node = node_names_lookup(&names, name);

		if (node)
			selected[node - names.first] = true;
		else if (unknown)
			slurm_hostlist_push_host(unknown, name);
		free(name);
	}
	slurm_hostlist_destroy(hosts);
	xfree(names.sorted);
	return selected;
}

struct node_indexes node_names_find(const struct node_names *names,
				    const char *ranges)
{
	hostlist_ptr hosts = hosts_new(ranges);
	struct node_indexes found = {
		.indexes = xcalloc(slurm_hostlist_count(hosts) + 1,
				   sizeof(uint32_t)),
	};
	char *name;

	while ((name = slurm_hostlist_shift(hosts))) {
		const node_info_t *node = node_names_lookup(names, name);

		if (node)
			found.indexes[found.count++] = node - names->first;
		free(name);
	}
	slurm_hostlist_destroy(hosts);
	return found;
}

char *node_names_others(const node_info_msg_t *nodes, const char *ranges)
{
	bool *named = node_names_select(nodes, ranges, NULL);
	hostlist_ptr others = hosts_new(NULL);

	for (uint32_t i = 0; i < nodes->record_count; i++)
		if (!named[i] && nodes->node_array[i].name)
			slurm_hostlist_push_host(others,
						 nodes->node_array[i].name);
	xfree(named);
	return hosts_fold(others);
}
