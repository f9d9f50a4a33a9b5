/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table of `savail nodes`, with like nodes folded into one line. */

#include <stdlib.h>

#include "avail_math.h"
#include "nodes/nodes.h"
#include "util/folding.h"
#include "util/table.h"

#define BAR_WIDTH 16
#define MAX_NAMES_WIDTH 24 /* longer host lists get a line of their own */

enum column {
	NODES,
	STATE,
	MEMORY,
	REAL,
	USABLE,
	ALLOC,
	SCHED,
	DIVIDER,
	FREEMEM,
	AVAIL,
	AGE
};

static const struct table_column columns[] = {
	[NODES] = { "NODES", 0 },
	[STATE] = { "STATE", 0 },
	[MEMORY] = { "MEMORY", 0 },
	[REAL] = { "REAL", SCOLS_FL_RIGHT },
	[USABLE] = { "USABLE", SCOLS_FL_RIGHT },
	[ALLOC] = { "ALLOC", SCOLS_FL_RIGHT },
	[SCHED] = { "SCHED", SCOLS_FL_RIGHT },
	[DIVIDER] = { "|", 0 },
	[FREEMEM] = { "FREEMEM", SCOLS_FL_RIGHT },
	[AVAIL] = { "AVAIL", SCOLS_FL_RIGHT },
	[AGE] = { "AGE", SCOLS_FL_RIGHT },
};

/* The same for nodes that differ only in the figures that they report. */
static char *_likeness(const struct node_row *row)
{
	return xstrdup_printf("%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64
			      " %d %d %d %s %s %s",
			      row->node->real_memory, row->usable_mb,
			      row->allocated_mb, row->schedulable_mb,
			      row->free_mb == NO_VAL64,
			      row->available_mb == NO_VAL64, row->estimated,
			      row->state, row->finding ? row->finding : "",
			      row->node->reason ? row->node->reason : "");
}

static uint64_t _figure(const struct node_row *row, enum column column)
{
	const uint64_t figures[] = {
		[REAL] = row->node->real_memory, [USABLE] = row->usable_mb,
		[ALLOC] = row->allocated_mb,	 [SCHED] = row->schedulable_mb,
		[FREEMEM] = row->free_mb,	 [AVAIL] = row->available_mb,
		[AGE] = row->age_seconds,
	};

	return figures[column];
}

static char *_age(uint64_t seconds)
{
	static const uint64_t units[] = { 86400, 3600, 60, 1 };
	size_t i = 0;

	while ((units[i] > 1) && (seconds < 2 * units[i]))
		i++;
	return xstrdup_printf("%" PRIu64 "%c", seconds / units[i], "dhms"[i]);
}

/* From the least to the most among the group's nodes; of ages, the oldest. */
static char *_span(const struct node_group *group, enum column column)
{
	const struct node_row *first = group->items[0];
	const char *mark = ((column == AVAIL) && first->estimated) ? "~" : "";
	uint64_t least = UINT64_MAX, most = 0;

	for (uint32_t i = 0; i < group->count; i++) {
		least = avail_min(least, _figure(group->items[i], column));
		most = avail_max(most, _figure(group->items[i], column));
	}
	if (most == NO_VAL64)
		return xstrdup("-");
	if (column == AGE)
		return _age(most);
	if (least == most)
		return xstrdup_printf("%s%" PRIu64, mark, most);
	return xstrdup_printf("%s%" PRIu64 "-%" PRIu64, mark, least, most);
}

/* Any memory at all shows as one mark, and only all of it as every mark. */
static int _marks(uint64_t mb, uint64_t real_mb)
{
	if (!mb || (mb >= real_mb))
		return mb ? BAR_WIDTH : 0;
	mb = avail_add(avail_mul(mb, BAR_WIDTH), real_mb / 2) / real_mb;
	return (int) avail_min(avail_max(mb, 1), BAR_WIDTH - 1);
}

static char *_bar(const struct node_row *row)
{
	uint64_t real_mb = row->node->real_memory;
	char marks[BAR_WIDTH];

	memset(marks, 'x', BAR_WIDTH);
	memset(marks, '.',
	       _marks(row->allocated_mb + row->schedulable_mb, real_mb));
	memset(marks, '#', _marks(row->allocated_mb, real_mb));
	return xstrdup_printf("[%.*s]", BAR_WIDTH, marks);
}

static char *_cell(const struct node_group *group, enum column column)
{
	const struct node_row *first = group->items[0];

	switch (column) {
	case NODES:
		return folding_names(group);
	case STATE:
		return xstrdup(first->state);
	case MEMORY:
		return _bar(first);
	case DIVIDER:
		return xstrdup("|");
	default:
		return _span(group, column);
	}
}

static void _add_line(struct table *table, const struct node_group *group)
{
	for (enum column column = 0; column < ARRAY_SIZE(columns); column++) {
		char *text = _cell(group, column);

		if ((column == NODES) && (strlen(text) > MAX_NAMES_WIDTH))
			*text = '\0';
		table_put(table, (column == SCHED) ? COLOUR_BOLD : COLOUR_NONE,
			  text);
	}
}

/* libsmartcols gives a cell one colour, and the bar has three. */
static void _print_with_bar(const char *line)
{
	static const enum colour colours[] = { COLOUR_YELLOW, COLOUR_GREEN,
					       COLOUR_DIM };
	const char *rest = strstr(line, " [") + strlen(" [");

	printf("%.*s", (int) (rest - line), line);
	for (size_t i = 0; i < ARRAY_SIZE(colours); i++) {
		int count = (int) strspn(rest, (char[]){ "#.x"[i], '\0' });

		text_paint(colours[i], "%.*s", count, rest);
		rest += count;
	}
	puts(rest);
}

static void _print_group(const struct node_group *group, const char *line)
{
	const struct node_row *row = group->items[0];
	char *names = folding_names(group);

	if (strlen(names) > MAX_NAMES_WIDTH)
		text_line("%s", names);
	xfree(names);
	_print_with_bar(line);

	if (row->node->reason)
		text_paint(row->finding ? COLOUR_RED : COLOUR_NONE,
			   "  Reason: %s", row->node->reason);
	else if (row->finding)
		text_paint(COLOUR_RED, "  Short of memory: AVAIL was below "
				       "USABLE with no job there.");
	if (row->node->reason || row->finding)
		text_newline();
}

void nodes_print_table(const struct node_row *rows, size_t count)
{
	const struct node_group *group;
	struct folding folding = { 0 };
	struct table table = { 0 };
	char *text, *lines;

	for (const struct node_row *row = rows; row < rows + count; row++)
		folding_add(&folding, row->node->name, _likeness(row), row);
	table_add_columns(&table, columns, ARRAY_SIZE(columns));
	for (group = folding.first; group; group = group->next)
		_add_line(&table, group);

	lines = text = table_render(&table);
	puts(count ? strsep(&lines, "\n") : "No nodes.");
	for (group = folding.first; group; group = group->next)
		_print_group(group, strsep(&lines, "\n"));
	puts("\nIn MB for each node.  # allocated  . schedulable  x set aside or out of service\n"
	     "The scheduler uses SCHED = USABLE - ALLOC, and nothing to the right of it.\n"
	     "FREEMEM counts page cache as used; AVAIL, the kernel's MemAvailable, does not.");
	free(text);
	folding_free(&folding);
}
