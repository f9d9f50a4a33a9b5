/* SPDX-License-Identifier: GPL-2.0-or-later */
/* savail: finds the subcommand and runs it. */

#include "slurm/stale.h"
#include "util/command.h"

extern const struct command why_command, fit_command, nodes_command,
	probe_command, check_command, preview_command, status_command;

/* In the order of --help. */
static const struct command *const commands[] = {
	&why_command,	&fit_command,	  &nodes_command,  &probe_command,
	&check_command, &preview_command, &status_command, NULL
};

static enum exit_status _print_help(void)
{
	printf("Usage: savail COMMAND [OPTION]...\n\n"
	       "Explain a Slurm cluster's memory: what is available, "
	       "and who waits for it.\n\nCommands:\n");
	for (int i = 0; commands[i]; i++)
		printf("  %-9s%s\n", commands[i]->name, commands[i]->summary);
	printf("\nOptions:\n"
	       "  -h, --help     print this help\n"
	       "  -V, --version  print the version\n\n"
	       "Examples:\n"
	       "  savail why 1234      what job 1234 waits for\n"
	       "  savail nodes --json  every command can print JSON\n"
	       "  savail check --help  a command's options and examples\n\n"
	       "Exit status: 0 fine, 1 findings, 2 could not run.\n");
	return EXIT_FINE;
}

static enum exit_status _print_version(void)
{
	printf("savail %s (Slurm %d.%02d.%d)\n", PACKAGE_VERSION,
	       SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER),
	       SLURM_VERSION_MINOR(SLURM_VERSION_NUMBER),
	       SLURM_VERSION_MICRO(SLURM_VERSION_NUMBER));
	return EXIT_FINE;
}

static enum exit_status _dispatch(int argc, char **argv)
{
	const char *word = argv[0];

	if (!strcmp(word, "--help") || !strcmp(word, "-h"))
		return _print_help();
	if (!strcmp(word, "--version") || !strcmp(word, "-V"))
		return _print_version();
	if (stale_savail())
		complain("%s: rebuild it", stale_savail());
	for (int i = 0; commands[i]; i++) {
		if (!strcmp(word, commands[i]->name))
			return command_run(commands[i], argc, argv);
	}
	die("\"%s\" is not a command; see \"savail --help\"", word);
}

/* A command line that is wrong may never be read as far as its --json. */
static bool _mentions_json(char **words)
{
	for (; *words; words++) {
		if (!strcmp(*words, "--json"))
			return true;
	}
	return false;
}

int main(int argc, char **argv)
{
	exit_guard();
	exit_use_json(_mentions_json(argv));
	if (argc < 2)
		die("missing command; see \"savail --help\"");
	exit_with(_dispatch(argc - 1, argv + 1));
}
