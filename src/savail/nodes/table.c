/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table of `savail nodes`, with like nodes folded into one line. */

#include <inttypes.h>
#include <stdlib.h>

#include "avail_math.h"
#include "util/hosts.h"
#include "nodes/nodes.h"
#include "util/text.h"

#define BAR_WIDTH 16
#define CELL_SIZE 48
#define MAX_NAMES_WIDTH 24 /* longer host lists get a line of their own */

enum column {
	STATE,
	REAL,
	USABLE,
	ALLOCATED,
	SCHEDULABLE,
	FREE,
	AVAILABLE,
	AGE,
	COLUMN_COUNT
};

/* Nodes that differ only in what they report. */
struct group {
	const struct node_row *first;
	char *names;
	char cells[COLUMN_COUNT][CELL_SIZE];
};

struct widths {
	int names;
	int cells[COLUMN_COUNT];
};

struct span {
	uint64_t least, most;
};

static const struct group heading = {
	.names = "NODES",
	.cells = { "STATE", "REAL", "USABLE", "ALLOC", "SCHED", "FREEMEM",
		   "AVAIL", "AGE" },
};

static int _compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int _by_likeness(const struct node_row *a, const struct node_row *b)
{
	const int orders[] = {
		_compare(a->node->real_memory, b->node->real_memory),
		_compare(a->usable_mb, b->usable_mb),
		_compare(a->allocated_mb, b->allocated_mb),
		_compare(a->schedulable_mb, b->schedulable_mb),
		_compare(a->free_mb == NO_VAL64, b->free_mb == NO_VAL64),
		_compare(a->available_mb == NO_VAL64,
			 b->available_mb == NO_VAL64),
		_compare(a->estimated, b->estimated),
		xstrcmp(a->state, b->state),
		xstrcmp(a->finding, b->finding),
		xstrcmp(a->node->reason, b->node->reason),
	};

	for (size_t i = 0; i < ARRAY_SIZE(orders); i++) {
		if (orders[i])
			return orders[i];
	}
	return 0;
}

/* The records are in one array, in Slurm's order. */
static int _by_position(const struct node_row *a, const struct node_row *b)
{
	return (a->node > b->node) - (a->node < b->node);
}

static int _order_rows(const void *a, const void *b)
{
	int order = _by_likeness(a, b);

	return order ? order : _by_position(a, b);
}

static int _order_groups(const void *a, const void *b)
{
	return _by_position(((const struct group *) a)->first,
			    ((const struct group *) b)->first);
}

static void _widen(struct span *span, uint64_t value)
{
	span->least = avail_min(span->least, value);
	span->most = avail_max(span->most, value);
}

static void _format_span(char *cell, const char *mark, struct span span)
{
	if (span.most == NO_VAL64)
		(void) snprintf(cell, CELL_SIZE, "-");
	else if (span.least == span.most)
		(void) snprintf(cell, CELL_SIZE, "%s%" PRIu64, mark, span.most);
	else
		(void) snprintf(cell, CELL_SIZE, "%s%" PRIu64 "-%" PRIu64, mark,
				span.least, span.most);
}

static void _format_mb(char *cell, uint64_t mb)
{
	_format_span(cell, "", (struct span){ mb, mb });
}

static void _format_age(char *cell, uint64_t seconds)
{
	static const struct {
		uint64_t seconds;
		char letter;
	} units[] = { { 86400, 'd' }, { 3600, 'h' }, { 60, 'm' }, { 1, 's' } };
	size_t i = 0;

	while ((i + 1 < ARRAY_SIZE(units)) && (seconds < 2 * units[i].seconds))
		i++;
	if (seconds == NO_VAL64)
		(void) snprintf(cell, CELL_SIZE, "-");
	else
		(void) snprintf(cell, CELL_SIZE, "%" PRIu64 "%c",
				seconds / units[i].seconds, units[i].letter);
}

/* Fold the like rows from first on, and return the one after them. */
static const struct node_row *_fold(const struct node_row *first,
				    const struct node_row *end,
				    struct group *group)
{
	struct span free_mb = { UINT64_MAX, 0 }, available_mb = free_mb;
	hostlist_ptr hosts = hosts_new(NULL);
	const struct node_row *row;
	uint64_t oldest = 0;

	for (row = first; (row < end) && !_by_likeness(first, row); row++) {
		slurm_hostlist_push_host(hosts, row->node->name);
		_widen(&free_mb, row->free_mb);
		_widen(&available_mb, row->available_mb);
		oldest = avail_max(oldest, row->age_seconds);
	}
	group->first = first;
	group->names = hosts_fold(hosts);
	(void) snprintf(group->cells[STATE], CELL_SIZE, "%s", first->state);
	_format_mb(group->cells[REAL], first->node->real_memory);
	_format_mb(group->cells[USABLE], first->usable_mb);
	_format_mb(group->cells[ALLOCATED], first->allocated_mb);
	_format_mb(group->cells[SCHEDULABLE], first->schedulable_mb);
	_format_span(group->cells[FREE], "", free_mb);
	_format_span(group->cells[AVAILABLE], first->estimated ? "~" : "",
		     available_mb);
	_format_age(group->cells[AGE], oldest);
	return row;
}

static void _measure(struct widths *widths, const struct group *group)
{
	int length = (int) strlen(group->names);

	if (length <= MAX_NAMES_WIDTH)
		widths->names = MAX(widths->names, length);
	for (int i = 0; i < COLUMN_COUNT; i++)
		widths->cells[i] =
			MAX(widths->cells[i], (int) strlen(group->cells[i]));
}

/* Any memory at all shows as one mark, and only all of it as every mark. */
static int _marks(uint64_t mb, uint64_t real_mb)
{
	if (!mb || (mb >= real_mb))
		return mb ? BAR_WIDTH : 0;
	mb = avail_add(avail_mul(mb, BAR_WIDTH), real_mb / 2) / real_mb;
	return (int) avail_min(avail_max(mb, 1), BAR_WIDTH - 1);
}

static void _print_marks(enum colour colour, char mark, int count)
{
	char marks[BAR_WIDTH];

	memset(marks, mark, sizeof(marks));
	if (count > 0)
		text_paint(colour, "%.*s", count, marks);
}

static void _print_bar(const struct node_row *row)
{
	uint64_t real_mb = row->node->real_memory;
	int allocated = _marks(row->allocated_mb, real_mb);
	int offered = _marks(row->allocated_mb + row->schedulable_mb, real_mb);

	text_print("  [");
	_print_marks(COLOUR_YELLOW, '#', allocated);
	_print_marks(COLOUR_GREEN, '.', offered - allocated);
	_print_marks(COLOUR_DIM, 'x', BAR_WIDTH - offered);
	text_print("]");
}

static void _print_line(const struct group *group, const struct widths *widths)
{
	const char *names = group->names;

	if ((int) strlen(names) > widths->names) {
		text_line("%s", names);
		names = "";
	}
	text_print("%-*s  %-*s", widths->names, names, widths->cells[STATE],
		   group->cells[STATE]);
	if (group->first)
		_print_bar(group->first);
	else
		text_print("  %-*s", BAR_WIDTH + 2, "MEMORY");
	for (int i = REAL; i < COLUMN_COUNT; i++)
		text_paint((i == SCHEDULABLE) ? COLOUR_BOLD : COLOUR_NONE,
			   "%s %*s", (i == FREE) ? " |" : "", widths->cells[i],
			   group->cells[i]);
	text_newline();
}

static void _print_remark(const struct node_row *row)
{
	if (row->node->reason) {
		text_paint(row->finding ? COLOUR_RED : COLOUR_NONE,
			   "  Reason: %s", row->node->reason);
		text_newline();
	} else if (row->finding) {
		text_paint(COLOUR_RED, "  Short of memory: AVAIL was below "
				       "USABLE with no job there.");
		text_newline();
	}
}

static void _print_legend(void)
{
	text_newline();
	text_line("In MB for each node.  # allocated  . schedulable  x set "
		  "aside or out of service");
	text_line("The scheduler uses SCHED = USABLE - ALLOC, and nothing to "
		  "the right of it.");
	text_line("FREEMEM counts page cache as used; AVAIL, the kernel's "
		  "MemAvailable, does not.");
}

void nodes_print_table(struct node_row *rows, size_t count)
{
	struct group *groups = xcalloc(count + 1, sizeof(*groups));
	struct widths widths = { 0 };
	size_t group_count = 0;

	qsort(rows, count, sizeof(*rows), _order_rows);
	for (const struct node_row *row = rows; row < rows + count;) {
		row = _fold(row, rows + count, &groups[group_count]);
		_measure(&widths, &groups[group_count++]);
	}
	qsort(groups, group_count, sizeof(*groups), _order_groups);

	_measure(&widths, &heading);
	_print_line(&heading, &widths);
	for (size_t i = 0; i < group_count; i++) {
		_print_line(&groups[i], &widths);
		_print_remark(groups[i].first);
		xfree(groups[i].names);
	}
	_print_legend();
	xfree(groups);
}
