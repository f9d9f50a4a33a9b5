/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Host ranges, through Slurm's host lists. */

#include "util/hosts.h"

#include <stdlib.h>

#include "util/status.h"

struct named_index {
	const char *name;
	uint32_t index;
};

hostlist_ptr hosts_new(const char *ranges)
{
	hostlist_ptr hosts = slurm_hostlist_create(ranges);

	if (!hosts)
		die("\"%s\" is not a host list", ranges);
	return hosts;
}

char *hosts_fold(hostlist_ptr hosts)
{
	char *ranges;

	slurm_hostlist_uniq(hosts);
	ranges = slurm_hostlist_ranged_string_xmalloc(hosts);
	slurm_hostlist_destroy(hosts);
	return ranges;
}

static int _by_name(const void *a, const void *b)
{
	return xstrcmp(((const struct named_index *) a)->name,
		       ((const struct named_index *) b)->name);
}

/* slurm_hostlist_find() for each node would take quadratic time. */
bool *hosts_select(const node_info_msg_t *nodes, const char *ranges,
		   hostlist_ptr unknown)
{
	uint32_t count = nodes->record_count;
	bool *selected = xcalloc(count + 1, sizeof(*selected));
	struct named_index *sorted = xcalloc(count + 1, sizeof(*sorted));
	hostlist_ptr hosts = hosts_new(ranges);
	char *name;

	for (uint32_t i = 0; i < count; i++)
		sorted[i] =
			(struct named_index){ nodes->node_array[i].name, i };
	qsort(sorted, count, sizeof(*sorted), _by_name);

	while ((name = slurm_hostlist_shift(hosts))) {
		const struct named_index key = { .name = name };
		const struct named_index *found =
			bsearch(&key, sorted, count, sizeof(key), _by_name);

		if (found)
			selected[found->index] = true;
		else if (unknown)
			slurm_hostlist_push_host(unknown, name);
		free(name);
	}
	slurm_hostlist_destroy(hosts);
	xfree(sorted);
	return selected;
}
