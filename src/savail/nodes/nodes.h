/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The figures that `savail nodes` shows. Memory is in MB. */

#ifndef SAVAIL_NODES_H
#define SAVAIL_NODES_H

#include "util/compat.h"

/* A figure that is not known is NO_VAL64. */
struct node_row {
	const node_info_t *node;
	const char *state;
	uint64_t usable_mb;
	uint64_t allocated_mb;
	uint64_t schedulable_mb;
	uint64_t free_mb;
	uint64_t available_mb;
	uint64_t age_seconds; /* of available_mb */
	bool estimated;
	const char *finding; /* an id, or NULL */
};

/* Print a line for each set of like nodes. */
void nodes_print_table(const struct node_row *rows, size_t count);

#endif
