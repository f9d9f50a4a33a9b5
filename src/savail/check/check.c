/* SPDX-License-Identifier: GPL-2.0-or-later */
/* savail check: report the settings that fail silently. */

#include "check/rules.h"
#include "util/command.h"
#include "util/jsonout.h"
#include "util/text.h"

#define TEXT_WIDTH 76

static const char *config_path;

static const struct {
	const char *name;
	const char *plural;
	enum colour colour;
} severities[SEVERITY_COUNT] = {
	[SEVERITY_ERROR] = { "error", "errors", COLOUR_RED },
	[SEVERITY_WARNING] = { "warning", "warnings", COLOUR_YELLOW },
	[SEVERITY_NOTE] = { "note", "notes", COLOUR_BOLD },
};

static size_t _count(const struct findings *findings, enum severity severity)
{
	size_t count = 0;

	for (size_t i = 0; i < findings->count; i++)
		count += (findings->items[i].severity == severity);
	return count;
}

static void _print_finding(const struct finding *finding)
{
	text_paint(severities[finding->severity].colour, "%s",
		   severities[finding->severity].name);
	text_print(": %s", finding->id);
	if (finding->partition)
		text_print(", partition %s", finding->partition);
	if (finding->nodes)
		text_print(", nodes %s", finding->nodes);
	text_newline();
	text_paragraph(finding->message, "", TEXT_WIDTH);
	text_paragraph(finding->advice, ":", TEXT_WIDTH);
	text_paint(COLOUR_GREEN, "    %s", finding->cure);
	text_newline();
	text_newline();
}

static void _print_text(const struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++)
		_print_finding(&findings->items[i]);

	text_print("%s:", config_path ? config_path : "The running cluster");
	for (int i = 0; i < SEVERITY_COUNT; i++) {
		size_t count = _count(findings, i);

		text_print("%s %zu %s", i ? "," : "", count,
			   (count == 1) ? severities[i].name :
					  severities[i].plural);
	}
	text_newline();
}

static void _print_json(const struct findings *findings)
{
	json_object *root = jsonout_new(), *array;

	jsonout_string(root, "config", config_path);
	for (int i = 0; i < SEVERITY_COUNT; i++)
		jsonout_number(root, severities[i].plural, _count(findings, i));

	array = jsonout_array(root, "findings");
	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *finding = &findings->items[i];
		json_object *object = jsonout_object(array, NULL);

		jsonout_string(object, "id", finding->id);
		jsonout_string(object, "severity",
			       severities[finding->severity].name);
		jsonout_string(object, "partition", finding->partition);
		jsonout_string(object, "nodes", finding->nodes);
		jsonout_string(object, "message", finding->message);
		jsonout_string(object, "advice", finding->advice);
		jsonout_string(object, "cure", finding->cure);
	}
	jsonout_print(root);
}

static enum status _run(const struct invocation *invocation)
{
	const struct findings findings =
		findings_of(config_path ? model_from_file(config_path) :
					  model_from_controller());

	if (invocation->json)
		_print_json(&findings);
	else
		_print_text(&findings);
	return (findings.count > _count(&findings, SEVERITY_NOTE)) ?
		       STATUS_FINDINGS :
		       STATUS_FINE;
}

static const struct command_option options[] = {
	{ .name = "config",
	  .letter = 'f',
	  .value_name = "FILE",
	  .help = "check this slurm.conf, not the running cluster",
	  .value = &config_path },
	{ 0 }
};

const struct command check_command = {
	.name = "check",
	.summary = "what is wrong with the configuration",
	.description =
		"Look for settings that Slurm accepts but that void a limit "
		"on memory,\nexclusivity or preemption. Each finding says what "
		"will happen and gives the\nline that cures it. An error or a "
		"warning makes the exit status 1; a note\ndoes not.\n",
	.examples = "  savail check                          "
		    "the running cluster\n"
		    "  savail check --config new/slurm.conf  "
		    "a file, before it is deployed\n"
		    "  savail check --json | jq -r '.findings[].id'\n",
	.options = options,
	.run = _run,
};
