/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Aligned tables, through libsmartcols, escaped and coloured as in text.h. */

#ifndef SAVAIL_TABLE_H
#define SAVAIL_TABLE_H

#include <libsmartcols.h>

#include "util/text.h"

struct table_column {
	const char *name;
	int flags; /* SCOLS_FL_RIGHT, or zero */
};

/* Starts as { 0 }. */
struct table {
	struct libscols_table *scols;
	struct libscols_line *line;
	size_t cell_count;
};

void table_add_columns(struct table *table, const struct table_column *columns,
		       size_t count);

/* Fill the next cell, from left to right and line by line; xfree() text. */
void table_put(struct table *table, enum colour colour, char *text);
#define table_cell(table, ...) \
	table_put(table, COLOUR_NONE, xstrdup_printf(__VA_ARGS__))

/* Destroy the table. free() the result, whose last line has no newline. */
char *table_render(struct table *table);

#endif
