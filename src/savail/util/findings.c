/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a subcommand found wrong, and how to mend it. */

#include "util/findings.h"

#include <stdlib.h>

#include "util/compat.h"
#include "util/text.h"

static const struct {
	const char *name;
	enum colour colour;
} severities[] = {
	[SEVERITY_ERROR] = { "error", COLOUR_RED },
	[SEVERITY_WARNING] = { "warning", COLOUR_YELLOW },
	[SEVERITY_NOTE] = { "note", COLOUR_BOLD },
};

struct finding *findings_add(struct findings *findings, const char *id,
			     enum severity severity, const char *partition,
			     const char *format, ...)
{
	struct finding *finding;
	va_list args;

	xrecalloc(findings->items, findings->count + 1, sizeof(*finding));
	finding = &findings->items[findings->count++];
	finding->id = id;
	finding->severity = severity;
	finding->partition = partition;
	va_start(args, format);
	finding->message = text_vformat(format, args);
	va_end(args);
	return finding;
}

void finding_cure(struct finding *finding, const char *advice,
		  const char *format, ...)
{
	va_list args;
	char *keys;

	va_start(args, format);
	keys = text_vformat(format, args);
	va_end(args);
	finding->advice = advice;
	if (finding->partition)
		xstrfmtcat(finding->cure, "PartitionName=%s ",
			   finding->partition);
	xstrcat(finding->cure, keys);
	free(keys);
}

size_t findings_count(const struct findings *findings, enum severity severity)
{
	size_t count = 0;

	for (size_t i = 0; i < findings->count; i++)
		count += (findings->items[i].severity == severity);
	return count;
}

const char *severity_name(enum severity severity)
{
	return severities[severity].name;
}

static void _print_heading(const struct finding *finding)
{
	if (finding->severity == SEVERITY_NONE) {
		text_paint(COLOUR_RED, "%s:", finding->id);
	} else {
		text_paint(severities[finding->severity].colour, "%s",
			   severity_name(finding->severity));
		text_print(": %s", finding->id);
	}
	if (finding->partition)
		text_print(", partition %s", finding->partition);
	if (finding->nodes)
		text_print(", nodes %s", finding->nodes);
	text_newline();
}

void findings_print(const struct findings *findings, size_t width)
{
	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *finding = &findings->items[i];

		_print_heading(finding);
		text_paragraph(finding->message, "", width);
		text_paragraph(finding->advice, finding->cure ? ":" : "",
			       width);
		if (finding->cure) {
			text_paint(COLOUR_GREEN, "    %s", finding->cure);
			text_newline();
		}
		text_newline();
	}
}

void findings_to_json(const struct findings *findings, json_object *root)
{
	json_object *array = jsonout_array(root, "findings");

	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *finding = &findings->items[i];
		json_object *object = jsonout_object(array, NULL);

		jsonout_string(object, "id", finding->id);
		jsonout_string(object, "message", finding->message);
		if (finding->severity == SEVERITY_NONE) {
			jsonout_string(object, "remedy", finding->advice);
			continue;
		}
		jsonout_string(object, "severity",
			       severity_name(finding->severity));
		jsonout_string(object, "partition", finding->partition);
		jsonout_string(object, "nodes", finding->nodes);
		jsonout_string(object, "advice", finding->advice);
		jsonout_string(object, "cure", finding->cure);
	}
}
