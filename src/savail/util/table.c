/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Aligned tables, through libsmartcols. */

#include "util/table.h"

#include "util/exit_status.h"

void table_add_columns(struct table *table, const struct table_column *columns,
		       size_t count)
{
	if (!table->scols)
		table->scols = scols_new_table();
	for (size_t i = 0; i < count; i++) {
		struct libscols_column *column = scols_table_new_column(
			table->scols, columns[i].name, 0, columns[i].flags);

		if (!column)
			die("out of memory");
		scols_cell_set_color(scols_column_get_header(column),
				     text_colour(COLOUR_BOLD));
	}
}

void table_put(struct table *table, enum colour colour, char *text)
{
	size_t column =
		table->cell_count++ % scols_table_get_ncols(table->scols);
	char *safe = text_escape(text);
	struct libscols_cell *cell;

	if (!column)
		table->line = scols_table_new_line(table->scols, NULL);
	cell = scols_line_get_cell(table->line, column);
	if (scols_cell_set_data(cell, safe) ||
	    scols_cell_set_color(cell, text_colour(colour)))
		die("out of memory");
	xfree(safe);
}

char *table_render(struct table *table)
{
	locale_t before = text_use_utf8();
	char *text = NULL;

	/* Never cut a figure to fit the terminal, nor escape a second time. */
	scols_table_set_termforce(table->scols, SCOLS_TERMFORCE_NEVER);
	scols_table_enable_noencoding(table->scols, true);
	scols_table_enable_colors(table->scols, true);
	if (scols_print_table_to_string(table->scols, &text))
		die("out of memory");
	scols_unref_table(table->scols);
	uselocale(before);
	return text;
}
