/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Printing nodes of which the same is to be said as one host range. */

#include "why/folding.h"

#include <stdlib.h>

#include "util/hosts.h"
#include "slurm/job_id.h"
#include "util/text.h"

#define MOST_LINES 10
#define MOST_JOBS 6

struct group {
	const struct folding_row *rows;
	uint32_t count;
};

static int _by_node(const struct folding_row *a, const struct folding_row *b)
{
	return (a->node > b->node) - (a->node < b->node);
}

static int _by_text(const void *x, const void *y)
{
	const struct folding_row *a = x, *b = y;
	int order = strcmp(a->text, b->text);

	return order ? order : _by_node(a, b);
}

static int _by_first_node(const void *a, const void *b)
{
	return _by_node(((const struct group *) a)->rows,
			((const struct group *) b)->rows);
}

static void _print_jobs(const struct cluster_state *cluster,
			const struct group *group,
			const struct node_jobs *node_jobs)
{
	bool *seen = xcalloc(cluster->jobs->record_count + 1, sizeof(*seen));
	uint32_t count = 0;
	char *ids = NULL;

	for (uint32_t i = 0; i < group->count; i++) {
		size_t index = group->rows[i].node - cluster->nodes->node_array;

		for_each_occupant(occupant, node_jobs, index) {
			bool *known =
				&seen[occupant->job - cluster->jobs->job_array];

			if (!*known && (++count <= MOST_JOBS)) {
				char *id = job_id_format(occupant->job);

				xstrfmtcat(ids, "%s%s", ids ? ", " : "", id);
				xfree(id);
			}
			*known = true;
		}
	}

	if (!count)
		text_print(" by jobs that you cannot see");
	else
		text_print(" by job%s %s", (count > 1) ? "s" : "", ids);
	if (count > MOST_JOBS)
		text_print(" and %u more", count - MOST_JOBS);
	xfree(ids);
	xfree(seen);
}

static void _print_group(const struct cluster_state *cluster,
			 const struct group *group,
			 const struct node_jobs *node_jobs)
{
	hostlist_ptr hosts = hosts_new(NULL);
	bool occupied = false;
	char *ranges;

	for (uint32_t i = 0; i < group->count; i++) {
		const node_info_t *node = group->rows[i].node;

		slurm_hostlist_push_host(hosts, node->name);
		occupied |= compat_node_alloc_cpus(node) ||
			    compat_node_alloc_mb(node);
	}
	ranges = hosts_fold(hosts);
	text_print("  %s%s%s", ranges, *group->rows->text ? ": " : "",
		   group->rows->text);
	if (node_jobs && occupied)
		_print_jobs(cluster, group, node_jobs);
	text_newline();
	xfree(ranges);
}

void folding_print(const struct cluster_state *cluster,
		   struct folding_row *rows, uint32_t count,
		   const struct node_jobs *node_jobs)
{
	struct group *groups = xcalloc(count + 1, sizeof(*groups));
	uint32_t group_count = 0, left = count;

	qsort(rows, count, sizeof(*rows), _by_text);
	for (uint32_t i = 0; i < count; i++) {
		if (!i || (strcmp(rows[i].text, rows[i - 1].text) != 0))
			groups[group_count++].rows = &rows[i];
		groups[group_count - 1].count++;
	}
	qsort(groups, group_count, sizeof(*groups), _by_first_node);

	for (uint32_t i = 0; i < MIN(group_count, MOST_LINES); i++) {
		_print_group(cluster, &groups[i], node_jobs);
		left -= groups[i].count;
	}
	if (left)
		text_line("  and %u more; --json lists every node", left);

	for (uint32_t i = 0; i < count; i++)
		xfree(rows[i].text);
	xfree(groups);
}
