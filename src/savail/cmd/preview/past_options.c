/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The options that an ended job was submitted with, by Slurm's own parser.
 *
 * Accounting keeps a command line without its quotes. So in "--wrap head -n 1"
 * the -n may be the job's or head's. Such an option is left unread, and makes
 * the result incomplete.
 *
 * The parser ends the process at a value that it dislikes, and leaks. So a
 * child does the work, and another takes over after the job that ended it.
 */

#include "cmd/preview/past_options.h"

#include <getopt.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/common/proc_args.h"
#include "src/common/slurm_opt.h"

#include "job_spec.h"
#include "slurm/script.h"
#include "typed_options.h"
#include "util/exit_status.h"
#include "words.h"

/* No other is applied: some of those read files, or look up users. */
#define SIZING                                                           \
	"cpus-per-task,distribution,exclusive,hint,mem,mem-per-cpu,"     \
	"mem-per-gpu,ntasks,ntasks-per-core,ntasks-per-node,overcommit," \
	"tasks-per-node,threads-per-core"
/* These give a task count in ways that are not followed here. */
#define UNFOLLOWED "ntasks-per-gpu,ntasks-per-tres,tres-per-task"
#define MAY_HAVE_SPACES \
	"chdir,comment,error,export,extra,input,job-name,output,wrap"
#define WRAP_HEADER "# This script was created by sbatch --wrap.\n\n"

struct parser {
	slurm_opt_t opt;
	struct option *longs;
	char *letters;
	bool in_doubt, wraps;
};

/* Shared with the child. */
struct board {
	size_t next;
	struct past_options options[];
};

static struct parser *_parser(const char *line)
{
	static sbatch_opt_t sbatch_opt;
	static salloc_opt_t salloc_opt;
	static srun_opt_t srun_opt;
	static struct parser sbatch = { .opt.sbatch_opt = &sbatch_opt },
			     salloc = { .opt.salloc_opt = &salloc_opt },
			     srun = { .opt.srun_opt = &srun_opt };
	struct parser *parser = &sbatch;

	if (typed_command(line, "salloc"))
		parser = &salloc;
	else if (typed_command(line, "srun"))
		parser = &srun;
	if (!parser->longs)
		parser->longs = slurm_option_table_create(&parser->opt,
							  &parser->letters);
	slurm_reset_all_options(&parser->opt, true);
	parser->in_doubt = parser->wraps = false;
	return parser;
}

static const char *_name(const struct parser *parser, int code)
{
	const struct option *option = parser->longs;

	while (option->name && (option->val != code))
		option++;
	return option->name;
}

/* Read options up to the script or the command. words[0] is skipped. */
static void _read_words(struct parser *parser, int count, char **words,
			bool unquoted)
{
	bool in_text = false; /* the next word may belong to the last value */
	bool past_text = false; /* any word from here on may belong to one */
	bool unread = false;

	for (optind = opterr = 0; count > 1;) {
		int code = getopt_long(count, words, parser->letters,
				       parser->longs, NULL);
		const char *name = _name(parser, code);

		if (code == -1) {
			if ((optind >= count) || (!in_text && !parser->wraps))
				break;
			/*
			 * With --wrap there is no script, so this is its
			 * command.
			 */
			if (!in_text)
				unread = false;
			past_text = true;
			count -= optind;
			words += optind;
			optind = 0;
			continue;
		}
		parser->in_doubt |= words_have(UNFOLLOWED, name);
		if (words_have(SIZING, name) && (past_text || parser->wraps))
			unread = true;
		else if (words_have(SIZING, name))
			slurm_process_option_or_exit(&parser->opt, code, optarg,
						     false, false);
		parser->wraps |= !xstrcmp(name, "wrap");
		in_text = unquoted &&
			  (!name || words_have(MAY_HAVE_SPACES, name));
	}
	parser->in_doubt |= unread;
}

/* The stored script of a --wrap job has its command, so take that out. */
static void _cut_wrapped(char *line, const char *script)
{
	const char *command = xstrstr(script, WRAP_HEADER);
	char *option = strstr(line, " --wrap"), *rest;
	size_t length;

	if (!command || !option)
		return;
	command += strlen(WRAP_HEADER);
	length = strlen(command) - 1; /* less the newline that sbatch adds */
	rest = option + strlen(" --wrap") + 1;
	if (*command && rest[-1] && !strncmp(rest, command, length))
		memmove(option, rest + length, strlen(rest + length) + 1);
}

static void _read_line(struct parser *parser,
		       const struct past_submission *submission)
{
	char *line = xstrdup(submission->line), *rest, *word, **words;
	int count = 0;

	_cut_wrapped(line, submission->script);
	words = xcalloc(strlen(line) + 2, sizeof(*words));
	for (word = strtok_r(line, " ", &rest); word;
	     word = strtok_r(NULL, " ", &rest))
		words[count++] = word;
	_read_words(parser, count, words, true);
	xfree(words);
	xfree(line);
}

static uint16_t _given(int value)
{
	return ((value > 0) && (value < NO_VAL16)) ? value : 0;
}

static struct past_options _read(const struct past_submission *submission)
{
	struct parser *parser = _parser(submission->line);
	slurm_opt_t *opt = &parser->opt;
	bool batch = opt->sbatch_opt;

	if (submission->script) {
		struct script script = script_parse("", submission->script);

		_read_words(parser, script.word_count, script.words, false);
		parser->in_doubt |= script.foreign_line;
	}
	_read_line(parser, submission);
	if (opt->hint)
		(void) verify_hint(opt->hint, &opt->sockets_per_node,
				   &opt->cores_per_socket,
				   &opt->threads_per_core,
				   &opt->ntasks_per_core, NULL);
	return (struct past_options){
		.complete = !parser->in_doubt &&
			    (!batch || parser->wraps || submission->script),
		.batch = batch,
		.exclusive = (opt->shared == JOB_SHARED_NONE),
		.overcommit = opt->overcommit,
		.has_memory = (opt->pn_min_memory != NO_VAL64) ||
			      (opt->mem_per_cpu != NO_VAL64) ||
			      (opt->mem_per_gpu != NO_VAL64),
		.mem_zero = !opt->pn_min_memory,
		.mem_per_gpu = (opt->mem_per_gpu != NO_VAL64),
		.ntasks = opt->ntasks_set ? opt->ntasks : 0,
		.distribution = opt->distribution,
		.ntasks_per_node = _given(opt->ntasks_per_node),
		.ntasks_per_core = _given(opt->ntasks_per_core),
		.cpus_per_task = opt->cpus_set ? _given(opt->cpus_per_task) : 0,
		.threads_per_core = _given(opt->threads_per_core),
		.plane_size = _given((int) opt->plane_size),
	};
}

static _Noreturn void _work(struct board *board,
			    const struct past_submission *submissions,
			    size_t count)
{
	(void) close(STDOUT_FILENO);
	(void) close(STDERR_FILENO);
	while (board->next < count) {
		size_t i = board->next++;

		if (submissions[i].line)
			board->options[i] = _read(&submissions[i]);
	}
	_exit(0);
}

void past_options_read(struct past_submission *submissions, size_t count)
{
	size_t size =
		sizeof(struct board) + (count * sizeof(struct past_options));
	struct board *board = mmap(NULL, size, PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (board == MAP_FAILED)
		die("cannot read the jobs' options: %m");
	while (board->next < count) {
		pid_t child = fork();

		if (!child)
			_work(board, submissions, count);
		if ((child < 0) || (waitpid(child, NULL, 0) < 0))
			die("cannot read the jobs' options: %m");
	}
	for (size_t i = 0; i < count; i++)
		submissions[i].options = board->options[i];
	(void) munmap(board, size);
}
