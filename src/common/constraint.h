/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's --constraint, set against the features of one node. */

#ifndef CONSTRAINT_H
#define CONSTRAINT_H

#include <stdbool.h>
#include <stdint.h>

#define CONSTRAINT_MAX_PARTS 32

/*
 * Some parts of an expression are about the job's nodes together: each of
 * a*2 and (b&c)*4 needs so many nodes, and in [a|b] all nodes need the same
 * one. Parts are numbered from the left, and sets of them are bit masks.
 */
struct constraint {
	bool understood; /* if not, every node is allowed */
	uint32_t part_count;
	uint32_t nodes_for[CONSTRAINT_MAX_PARTS]; /* zero without a count */
	uint32_t alternatives;

	/* Of this node: */
	bool allowed;
	uint32_t parts_met;
};

/* Either may be NULL. features is comma-separated. */
struct constraint constraint_test(const char *expression, const char *features);

#endif
