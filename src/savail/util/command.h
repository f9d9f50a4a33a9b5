/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A subcommand: its options, its help, and reading its command line. */

#ifndef SAVAIL_COMMAND_H
#define SAVAIL_COMMAND_H

#include "util/exit_status.h"

/* Set either flag, or value and value_name. */
struct command_option {
	const char *name; /* without the dashes */
	char letter; /* or zero */
	const char *value_name; /* such as "FILE" */
	const char *help; /* at most 50 columns */
	bool *flag;
	const char **value;
};

/* What every subcommand is given, besides its own options. */
struct invocation {
	bool json;
	const char *operand; /* or NULL */
	/* With reads_own_words, instead: argv, less --json and --help. */
	char **words;
	int word_count;
};

/* Every subcommand also has --json and --help. */
struct command {
	const char *name;
	const char *summary; /* one line, for "savail --help" */
	const char *operand; /* such as "JOB", or NULL if it takes none */
	bool needs_operand;
	bool reads_own_words; /* as its options are another program's */
	const char *description; /* whole lines */
	const char *examples; /* whole lines, indented by two */
	const struct command_option *options; /* NULL, or ends with { 0 } */
	enum exit_status (*run)(const struct invocation *invocation);
};

/* argv[0] is the subcommand's name. No value or operand may be empty. */
enum exit_status command_run(const struct command *command, int argc,
			     char **argv);

/* An option's value as a whole number from min to max, or die. */
uint64_t command_number(const char *option, const char *text, uint64_t min,
			uint64_t max);

#endif
