/* SPDX-License-Identifier: GPL-2.0-or-later */
/* savail check: report the settings that fail silently. */

#include <stdlib.h>

#include "cmd/check/copied_tree.h"
#include "cmd/check/rules.h"
#include "slurm/stale.h"
#include "util/command.h"
#include "util/text.h"

#define TEXT_WIDTH 76

#define CONFIG_UNDER_ROOT "/etc/slurm/slurm.conf"

static const char *config_path;
static const char *root_path;

static int _by_severity(const void *a, const void *b)
{
	const struct finding *one = a, *other = b;
	int order = (int) one->severity - (int) other->severity;

	if (!order)
		order = strcmp(one->id, other->id);
	if (!order)
		order = xstrcmp(one->partition, other->partition);
	return order ? order : strcmp(one->message, other->message);
}

static void _print_text(const struct findings *findings)
{
	findings_print(findings, TEXT_WIDTH);
	text_print("%s:", config_path ? config_path : "The running cluster");
	for (int i = SEVERITY_ERROR; i <= SEVERITY_NOTE; i++) {
		size_t count = findings_count(findings, i);

		text_print("%s %zu %s%s", i ? "," : "", count, severity_name(i),
			   (count == 1) ? "" : "s");
	}
	text_newline();
}

static void _print_json(const struct findings *findings)
{
	json_object *root = jsonout_new();

	jsonout_string(root, "config", config_path);
	jsonout_string(root, "slurm_release", savail_series());
	jsonout_number(root, "errors",
		       findings_count(findings, SEVERITY_ERROR));
	jsonout_number(root, "warnings",
		       findings_count(findings, SEVERITY_WARNING));
	jsonout_number(root, "notes", findings_count(findings, SEVERITY_NOTE));
	findings_to_json(findings, root);
	jsonout_print(root);
}

static enum exit_status _run(const struct invocation *invocation)
{
	static struct findings findings;
	static struct model model;

	if (root_path) {
		copied_tree_set_root(root_path);
		config_path = copied_tree_path(config_path ? config_path :
							     CONFIG_UNDER_ROOT);
	}
	model = config_path ? model_from_file(config_path) :
			      model_from_controller();
	check_plugin(&findings, &model);
	check_memory(&findings, &model);
	check_live_memory(&findings, &model);
	check_enforcement(&findings, &model);
	check_sharing(&findings, &model);
	check_upgrade(&findings, &model);
	if (!config_path)
		check_held_jobs(&findings);
	if (findings.count)
		qsort(findings.items, findings.count, sizeof(struct finding),
		      _by_severity);

	if (invocation->json)
		_print_json(&findings);
	else
		_print_text(&findings);
	return (findings.count > findings_count(&findings, SEVERITY_NOTE)) ?
		       EXIT_FINDINGS :
		       EXIT_FINE;
}

static const struct command_option options[] = {
	{ "config", 'f', "FILE",
	  "check this slurm.conf, not the running cluster",
	  .value = &config_path },
	{ "root", 0, "DIR", "look up absolute paths in this copied tree",
	  .value = &root_path },
	{ 0 }
};

const struct command check_command = {
	.name = "check",
	.summary = "what is wrong with the configuration",
	.description =
		"Look for settings that Slurm accepts but that void a limit "
		"on memory,\nexclusivity or preemption. Each finding says what "
		"will happen and gives the\nline that cures it. An error or a "
		"warning makes the exit status 1; a note\ndoes not. On a running "
		"cluster, also report a plugin that needs a rebuild,\nand held "
		"jobs that would fit again.\n",
	.examples = "  savail check                          "
		    "the running cluster\n"
		    "  savail check --config new/slurm.conf  "
		    "a file, before it is deployed\n"
		    "  savail check --root copy              "
		    "copy/etc/slurm/slurm.conf\n"
		    "  savail check --json | jq -r '.findings[].id'\n",
	.options = options,
	.run = _run,
};
