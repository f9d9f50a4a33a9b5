/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Nodes of which the same is to be said, folded into one host range. */

#ifndef SAVAIL_FOLDING_H
#define SAVAIL_FOLDING_H

#include "util/compat.h"

struct node_group {
	char *text;
	hostlist_ptr hosts;
	const void **items; /* the caller's, one for each node */
	uint32_t count;
	struct node_group *next;
};

/* Starts as { 0 }. Groups are in the order of their first nodes. */
struct folding {
	struct node_group *first, *last;
	uint32_t node_count;
	void *by_text;
};

/* Add a node to the group with this text, which the folding will xfree(). */
void folding_add(struct folding *folding, const char *name, char *text,
		 const void *item);

/* Such as "n[1-4,7]". xfree() the result. */
char *folding_names(const struct node_group *group);

/* Print the first few groups. end_line, unless NULL, adds to each line. */
void folding_print(const struct folding *folding,
		   void (*end_line)(const struct node_group *, const void *arg),
		   const void *arg);

void folding_free(struct folding *folding);

#endif
