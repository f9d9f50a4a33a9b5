/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Host ranges, through Slurm's host lists. */

#include "util/hosts.h"

#include <search.h>
#include <stdlib.h>

#include "util/exit_status.h"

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

/* slurm_hostlist_find() for each node would take quadratic time. */
bool *hosts_select(const node_info_msg_t *nodes, const char *ranges,
		   hostlist_ptr unknown)
{
	uint32_t count = nodes->record_count;
	bool *selected = xcalloc(count + 1, sizeof(*selected));
	hostlist_ptr hosts = hosts_new(ranges);
	char *name;

	if (!hcreate((size_t) count * 2))
		die("out of memory");
	for (uint32_t i = 0; i < count; i++) {
		if ((name = nodes->node_array[i].name))
			hsearch((ENTRY){ name, &selected[i] }, ENTER);
	}
	while ((name = slurm_hostlist_shift(hosts))) {
		const ENTRY *found = hsearch((ENTRY){ .key = name }, FIND);

		if (found)
			*(bool *) found->data = true;
		else if (unknown)
			slurm_hostlist_push_host(unknown, name);
		free(name);
	}
	slurm_hostlist_destroy(hosts);
	hdestroy();
	return selected;
}
