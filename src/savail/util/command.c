/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A subcommand: its options, its help, and reading its command line. */

#include "util/command.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>

#define MAX_OPTIONS 16
#define FIRST_LONG_ONLY 0x100 /* what getopt returns where no letter is */

struct parser {
	const struct command *command;
	int count;
	struct command_option options[MAX_OPTIONS];
	struct option longs[MAX_OPTIONS + 1];
	char letters[(2 * MAX_OPTIONS) + 2];
};

static void _add_options(struct parser *parser,
			 const struct command_option *option)
{
	for (; option && option->name; option++) {
		char *letters = strchr(parser->letters, '\0');
		int i = parser->count++;

		if (i == MAX_OPTIONS)
			die("%s has too many options", parser->command->name);
		parser->options[i] = *option;
		parser->longs[i] = (struct option){
			.name = option->name,
			.has_arg =
				option->value ? required_argument : no_argument,
			.val = option->letter ? option->letter :
						(FIRST_LONG_ONLY + i),
		};
		letters[0] = option->letter;
		if (option->letter && option->value)
			letters[1] = ':';
	}
}

static const struct command_option *_find(const struct parser *parser, int code)
{
	for (int i = 0; i < parser->count; i++) {
		if (parser->longs[i].val == code)
			return &parser->options[i];
	}
	return NULL;
}

static void _print_option(const struct command_option *option)
{
	char *words = xstrdup_printf("--%s", option->name);

	if (option->value)
		xstrfmtcat(words, "=%s", option->value_name);
	if (option->letter)
		printf("  -%c, ", option->letter);
	else
		printf("      ");
	printf("%-21s  %s\n", words, option->help);
	xfree(words);
}

static void _print_help(const struct parser *parser)
{
	const struct command *command = parser->command;

	printf("Usage: savail %s [OPTION]...", command->name);
	if (command->operand)
		printf(command->needs_operand ? " %s" : " [%s]",
		       command->operand);
	printf("\n\n%s\nOptions:\n", command->description);
	for (int i = 0; i < parser->count; i++)
		_print_option(&parser->options[i]);
	printf("\nExamples:\n%s", command->examples);
}

#define MISUSE(command, format, ...) \
	die(format "; see \"savail %s --help\"", __VA_ARGS__, (command)->name)

static _Noreturn void _reject(const struct parser *parser, const char *word)
{
	const struct command_option *option = _find(parser, optopt);

	if (option)
		MISUSE(parser->command, "--%s %s value", option->name,
		       option->value ? "needs a" : "takes no");
	if (optopt)
		MISUSE(parser->command, "unknown option -%c", optopt);
	MISUSE(parser->command, "unknown option %s", word);
}

static const char *_read_operand(const struct command *command, char **words)
{
	const char *operand = command->operand ? *words : NULL;
	const char *surplus = operand ? words[1] : words[0];

	if (surplus)
		MISUSE(command, "unexpected argument \"%s\"", surplus);
	if (!operand && command->needs_operand)
		MISUSE(command, "missing %s", command->operand);
	if (operand && !*operand)
		MISUSE(command, "%s is empty", command->operand);
	return operand;
}

/* Take out the options that the parser knows, by their full names. */
static int _sift(const struct parser *parser, int argc, char **argv)
{
	int kept = 1;

	for (int i = 1; i < argc; i++) {
		const struct command_option *found = NULL;

		for (int j = 0; j < parser->count; j++) {
			const struct command_option *option =
				&parser->options[j];
			const char letter[] = { '-', option->letter, '\0' };

			if ((option->letter && !strcmp(argv[i], letter)) ||
			    (!strncmp(argv[i], "--", 2) &&
			     !strcmp(argv[i] + 2, option->name)))
				found = option;
		}
		if (found)
			*found->flag = true;
		else
			argv[kept++] = argv[i];
	}
	argv[kept] = NULL;
	return kept;
}

enum exit_status command_run(const struct command *command, int argc,
			     char **argv)
{
	struct invocation invocation = { 0 };
	bool help = false;
	const struct command_option shared[] = {
		{ "json", .help = "print JSON", .flag = &invocation.json },
		{ "help", 'h', .help = "print this help", .flag = &help },
		{ 0 },
	};
	struct parser parser = { .command = command, .letters = ":" };
	int code;

	_add_options(&parser, command->options);
	_add_options(&parser, shared);
	if (command->reads_own_words) {
		invocation.words = argv;
		invocation.word_count = _sift(&parser, argc, argv);
		argc = 1;
	}
	while ((code = getopt_long(argc, argv, parser.letters, parser.longs,
				   NULL)) != -1) {
		const struct command_option *option = _find(&parser, code);

		if (!option)
			_reject(&parser, argv[optind - 1]);
		if (option->value && !*optarg)
			MISUSE(command, "--%s has an empty value",
			       option->name);
		if (option->value)
			*option->value = optarg;
		else
			*option->flag = true;
		if (invocation.json)
			exit_use_json(true); /* it may be abbreviated */
	}
	if (help) {
		_print_help(&parser);
		return EXIT_FINE;
	}

	if (!command->reads_own_words)
		invocation.operand = _read_operand(command, argv + optind);
	return command->run(&invocation);
}

uint64_t command_number(const char *option, const char *text, uint64_t min,
			uint64_t max)
{
	char *end;
	uint64_t number;

	errno = 0;
	number = strtoull(text, &end, 10);
	if (!isdigit((unsigned char) *text) || *end || errno ||
	    (number < min) || (number > max))
		die("--%s needs a whole number from %" PRIu64 " to %" PRIu64
		    ", not \"%s\"",
		    option, min, max, text);
	return number;
}
