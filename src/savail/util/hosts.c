/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Host ranges, through Slurm's host lists. */

#include "util/hosts.h"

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

uint32_t hosts_count(const char *ranges)
{
	hostlist_ptr hosts = hosts_new(ranges);
	uint32_t count;

	slurm_hostlist_uniq(hosts);
	count = slurm_hostlist_count(hosts);
	slurm_hostlist_destroy(hosts);
	return count;
}

char *hosts_join(const char *ranges, const char *more)
{
	hostlist_ptr hosts = hosts_new(ranges);

	slurm_hostlist_push(hosts, more);
	return hosts_fold(hosts);
}
