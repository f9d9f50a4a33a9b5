/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Nodes of which the same is to be said, folded into one host range. */

#include "util/folding.h"

#include <search.h>

#include "util/exit_status.h"
#include "util/hosts.h"
#include "util/text.h"

#define MOST_LINES 10

static int _by_text(const void *a, const void *b)
{
	return strcmp(((const struct node_group *) a)->text,
		      ((const struct node_group *) b)->text);
}

void folding_add(struct folding *folding, const char *name, char *text,
		 const void *item)
{
	struct node_group *group = xmalloc(sizeof(*group)), **found;

	group->text = text;
	if (!(found = tsearch(group, &folding->by_text, _by_text)))
		die("out of memory");
	if (*found == group) {
		group->hosts = hosts_new(NULL);
		*(folding->last ? &folding->last->next : &folding->first) =
			group;
		folding->last = group;
	} else {
		xfree(text);
		xfree(group);
		group = *found;
	}
	slurm_hostlist_push_host(group->hosts, name);
	xrecalloc(group->items, group->count + 1, sizeof(*group->items));
	group->items[group->count++] = item;
	folding->node_count++;
}

char *folding_names(const struct node_group *group)
{
	slurm_hostlist_uniq(group->hosts);
	return slurm_hostlist_ranged_string_xmalloc(group->hosts);
}

void folding_print(const struct folding *folding,
		   void (*end_line)(const struct node_group *, const void *arg),
		   const void *arg)
{
	const struct node_group *group = folding->first;
	uint32_t left = folding->node_count;

	for (int i = 0; group && (i < MOST_LINES); i++, group = group->next) {
		char *names = folding_names(group);

		text_print("  %s%s%s", names, *group->text ? ": " : "",
			   group->text);
		if (end_line)
			end_line(group, arg);
		text_newline();
		left -= group->count;
		xfree(names);
	}
	if (left)
		text_line("  and %u more; --json lists every node", left);
}

static void _free_group(void *item)
{
	struct node_group *group = item;

	slurm_hostlist_destroy(group->hosts);
	xfree(group->items);
	xfree(group->text);
	xfree(group);
}

void folding_free(struct folding *folding)
{
	tdestroy(folding->by_text, _free_group);
}
