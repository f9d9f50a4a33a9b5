/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table of `savail nodes`, with like nodes folded into one line. */

#include <stddef.h>
#include <stdlib.h>

#include "avail_math.h"
#include "cmd/nodes/table.h"
#include "util/exit_status.h"
#include "util/folding.h"
#include "util/table.h"

#define BAR_WIDTH 16
#define MAX_NAMES_WIDTH 24 /* longer host lists get a line of their own */

#define MAX_COLUMNS 32

#define SCHEDULED_COLUMNS "NODES,STATE,MEMORY,REAL,USABLE,ALLOC,SCHED"
#define REPORTED_COLUMNS "|,FREEMEM,AVAIL,AGE"

struct column {
	struct table_column heading;
	char *(*cell)(const struct node_group *, const struct column *);
	size_t figure; /* its offset in a node_row */
	bool varies; /* among the nodes of one line */
	enum colour colour;
	const char *legend;
	const char *legend_with_loss; /* in its place, if one is taken off */
};

static const struct column *chosen[MAX_COLUMNS];
static size_t chosen_count;

static uint64_t _figure(const struct node_row *row, const struct column *column)
{
	uint64_t figure;

	memcpy(&figure, (const char *) row + column->figure, sizeof(figure));
	return figure;
}

static uint64_t _most(const struct node_group *group,
		      const struct column *column)
{
	uint64_t most = 0;

	for (uint32_t i = 0; i < group->count; i++)
		most = avail_max(most, _figure(group->items[i], column));
	return most;
}

/* From the least to the most among the group's nodes. */
static char *_span(const struct node_group *group, const struct column *column)
{
	uint64_t least = UINT64_MAX, most = _most(group, column);

	for (uint32_t i = 0; i < group->count; i++)
		least = avail_min(least, _figure(group->items[i], column));
	if (most == NO_VAL64)
		return xstrdup("-");
	if (least == most)
		return xstrdup_printf("%" PRIu64, most);
	return xstrdup_printf("%" PRIu64 "-%" PRIu64, least, most);
}

static char *_oldest(const struct node_group *group,
		     const struct column *column)
{
	static const uint64_t units[] = { 86400, 3600, 60, 1 };
	uint64_t seconds = _most(group, column);
	size_t i = 0;

	if (seconds == NO_VAL64)
		return xstrdup("-");
	while ((units[i] > 1) && (seconds < 2 * units[i]))
		i++;
	return xstrdup_printf("%" PRIu64 "%c", seconds / units[i], "dhms"[i]);
}

/* Any memory at all shows as one mark, and only all of it as every mark. */
static int _marks(uint64_t mb, uint64_t real_mb)
{
	if (!mb || (mb >= real_mb))
		return mb ? BAR_WIDTH : 0;
	mb = avail_add(avail_mul(mb, BAR_WIDTH), real_mb / 2) / real_mb;
	return (int) avail_min(avail_max(mb, 1), BAR_WIDTH - 1);
}

static char *_bar(const struct node_group *group, const struct column *column)
{
	const struct node_row *row = group->items[0];
	int lost = _marks(row->lost_mb, row->real_mb);
	char marks[BAR_WIDTH];

	(void) column;
	memset(marks, 'x', BAR_WIDTH);
	memset(marks, '.',
	       _marks(row->allocated_mb + row->schedulable_mb, row->real_mb));
	memset(marks, '#', _marks(row->allocated_mb, row->real_mb));
	memset(marks + BAR_WIDTH - lost, '!', lost);
	return xstrdup_printf("[%.*s]", BAR_WIDTH, marks);
}

static char *_names(const struct node_group *group, const struct column *column)
{
	char *names = folding_names(group);

	(void) column;
	if (strlen(names) > MAX_NAMES_WIDTH)
		*names = '\0';
	return names;
}

static char *_state(const struct node_group *group, const struct column *column)
{
	const struct node_row *row = group->items[0];

	(void) column;
	return xstrdup(row->state);
}

static char *_job_count(const struct node_group *group,
			const struct column *column)
{
	const struct node_row *row = group->items[0];

	(void) column;
	return xstrdup_printf("%" PRIu64 "%s", row->job_count,
			      row->has_hidden_jobs ? "+" : "");
}

static char *_job_ids(const struct node_group *group,
		      const struct column *column)
{
	const struct node_row *row = group->items[0];
	char *ids = NULL;

	(void) column;
	for (uint64_t i = 0; i < row->job_count; i++)
		xstrfmtcat(ids, "%s%u", i ? "," : "", row->jobs[i].job->job_id);
	if (row->has_hidden_jobs)
		xstrcat(ids, "+");
	return ids ? ids : xstrdup("-");
}

static char *_divider(const struct node_group *group,
		      const struct column *column)
{
	(void) group;
	return xstrdup(column->heading.name);
}

#define FIGURE(name, cell, member)      \
	{ name, SCOLS_FL_RIGHT }, cell, \
		.figure = offsetof(struct node_row, member)

static const struct column columns[] = {
	{ { "NODES", 0 }, .cell = _names, .varies = true },
	{ { "STATE", 0 }, .cell = _state },
	{ { "MEMORY", 0 },
	  .cell = _bar,
	  .legend = "# allocated  . schedulable  x set aside, out of service "
		    "or held exclusively" },
	{ FIGURE("REAL", _span, real_mb) },
	{ FIGURE("USABLE", _span, usable_mb) },
	{ FIGURE("ALLOC", _span, allocated_mb) },
	{ FIGURE("SCHED", _span, schedulable_mb), .colour = COLOUR_BOLD,
	  .legend = "The scheduler uses SCHED = USABLE - ALLOC, and never "
		    "FREEMEM or AVAIL.",
	  .legend_with_loss = "The scheduler uses SCHED = USABLE - ALLOC - "
			      "lost memory (!), and never FREEMEM." },
	{ FIGURE("LOST", _span, lost_mb) },
	{ FIGURE("CPUS", _span, cpus) },
	{ FIGURE("IDLECPUS", _span, idle_cpus) },
	{ FIGURE("GPUS", _span, gpus) },
	{ FIGURE("IDLEGPUS", _span, idle_gpus) },
	{ { "JOBS", SCOLS_FL_RIGHT }, .cell = _job_count },
	{ { "JOBIDS", 0 }, .cell = _job_ids },
	{ { "|", 0 }, .cell = _divider },
	{ FIGURE("FREEMEM", _span, free_mb), .varies = true,
	  .legend = "FREEMEM counts page cache as used; AVAIL, the kernel's "
		    "MemAvailable, does not." },
	{ FIGURE("AVAIL", _span, available_mb), .varies = true },
	{ FIGURE("AGE", _oldest, age_seconds), .varies = true },
};

static const struct column *_find_column(const char *name)
{
	char *known = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		if (!xstrcasecmp(columns[i].heading.name, name))
			return &columns[i];
	}
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		if (columns[i].cell != _divider)
			xstrfmtcat(known, " %s", columns[i].heading.name);
	}
	die("--output has no column \"%s\"; choose from%s", name, known);
}

static void _choose(const char *names)
{
	char *copy = xstrdup(names), *rest = copy;

	while (rest) {
		if (chosen_count == MAX_COLUMNS)
			die("--output takes at most %d columns", MAX_COLUMNS);
		chosen[chosen_count++] = _find_column(strsep(&rest, ","));
	}
	xfree(copy);
}

void nodes_choose_columns(const char *names)
{
	if (names && (*names != '+')) {
		_choose(names);
		return;
	}
	_choose(SCHEDULED_COLUMNS);
	if (names)
		_choose(names + 1);
	_choose(REPORTED_COLUMNS);
}

static bool _shows(char *(*cell)(const struct node_group *,
				 const struct column *) )
{
	for (size_t i = 0; i < chosen_count; i++) {
		if (chosen[i]->cell == cell)
			return true;
	}
	return false;
}

/* The same for nodes that can share a line, and the remarks below it. */
static char *_likeness(const struct node_row *row)
{
	const void *item = row;
	const struct node_group alone = { .items = &item, .count = 1 };
	char *text = xstrdup_printf(
		"%" PRIu64 " %d %d %d %s\n%s\n%s\n%s", row->lost_mb,
		row->free_mb == NO_VAL64, row->available_mb == NO_VAL64,
		row->reading_overdue, row->finding ? row->finding : "",
		row->extra_obstacle ? row->extra_obstacle : "",
		row->reservation ? row->reservation : "",
		row->node->reason ? row->node->reason : "");

	for (size_t i = 0; i < chosen_count; i++) {
		char *cell;

		if (chosen[i]->varies)
			continue;
		cell = chosen[i]->cell(&alone, chosen[i]);
		xstrfmtcat(text, "\n%s", cell);
		xfree(cell);
	}
	return text;
}

/* libsmartcols gives a cell one colour, and the bar has four. */
static void _print_line(const struct node_group *group, const char *line)
{
	static const enum colour colours[] = { COLOUR_YELLOW, COLOUR_GREEN,
					       COLOUR_DIM, COLOUR_RED };
	char *bar = _bar(group, NULL);
	const char *rest = strstr(line, bar);

	xfree(bar);
	if (!rest) {
		puts(line);
		return;
	}
	rest += strlen("[");
	printf("%.*s", (int) (rest - line), line);
	for (size_t i = 0; i < ARRAY_SIZE(colours); i++) {
		int count = (int) strspn(rest, (char[]){ "#.x!"[i], '\0' });

		text_paint(colours[i], "%.*s", count, rest);
		rest += count;
	}
	puts(rest);
}

static void _print_group(const struct node_group *group, const char *line)
{
	const struct node_row *row = group->items[0];
	char *names = folding_names(group);

	if (_shows(_names) && (strlen(names) > MAX_NAMES_WIDTH))
		text_line("%s", names);
	xfree(names);
	_print_line(group, line);

	if (row->reservation)
		text_line("  Reservation: %s", row->reservation);
	if (row->node->reason) {
		text_paint(row->finding ? COLOUR_RED : COLOUR_NONE,
			   "  Reason: %s", row->node->reason);
		text_newline();
	} else if (!xstrcmp(row->finding, "memory-short") && !row->lost_mb) {
		text_paint(
			COLOUR_RED,
			"  Short of memory: some was lost when the node was last probed.");
		text_newline();
	}
	if (row->reading_overdue) {
		text_paint(
			COLOUR_RED,
			"  No reading for over a day: is the node's health check broken?");
		text_newline();
	}
	if (row->lost_mb) {
		text_paint(COLOUR_RED,
			   "  Short of memory: %" PRIu64 " MB is lost (!), %s.",
			   row->lost_mb,
			   row->loss_counts ?
				   "and is taken off SCHED" :
				   "but the scheduler still hands it out");
		text_newline();
	}
	if (row->extra_obstacle)
		text_line("  No loss can count here: its Extra %s.",
			  row->extra_obstacle);
}

void nodes_print_table(const struct node_row *rows, size_t count)
{
	const struct node_group *group;
	struct folding folding = { 0 };
	struct table table = { 0 };
	bool any_loss = false;
	char *text, *lines;

	for (const struct node_row *row = rows; row < rows + count; row++) {
		folding_add(&folding, row->node->name, _likeness(row), row);
		any_loss = any_loss || (row->loss_counts && row->lost_mb);
	}
	for (size_t i = 0; i < chosen_count; i++)
		table_add_columns(&table, &chosen[i]->heading, 1);
	for (group = folding.first; group; group = group->next) {
		for (size_t i = 0; i < chosen_count; i++)
			table_put(&table, chosen[i]->colour,
				  chosen[i]->cell(group, chosen[i]));
	}

	lines = text = table_render(&table);
	puts(count ? strsep(&lines, "\n") : "No nodes.");
	for (group = folding.first; group; group = group->next)
		_print_group(group, strsep(&lines, "\n"));
	puts("\nFigures are for each node, and memory is in MB.");
	for (size_t i = 0; i < chosen_count; i++) {
		if (any_loss && chosen[i]->legend_with_loss)
			puts(chosen[i]->legend_with_loss);
		else if (chosen[i]->legend)
			puts(chosen[i]->legend);
	}
	free(text);
	folding_free(&folding);
}
