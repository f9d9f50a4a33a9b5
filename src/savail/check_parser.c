/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Running Slurm's own parser on a slurm.conf that may be another cluster's. */

#include "check_parser.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "compat.h"
#include "status.h"

/* The parser keeps a file open for each level of Include, without a limit. */
#define MAX_OPEN_FILES 128
#define TICK_MICROSECONDS 2000

/* The parser's table of keys, which libslurm exports but does not declare. */
extern s_p_options_t slurm_conf_options[];

static char *select_type; /* as the file has it */
static bool has_select_parameters;

static int real_stderr = -1;
static FILE *messages;

/* What the parser is told in place of a value. */
static const char *_stand_in(const char *key, const char *value)
{
	if (!xstrcasecmp(key, "SelectTypeParameters")) {
		has_select_parameters = true;
		return value;
	}
	if (!xstrcasecmp(key, "SelectType")) {
		xfree(select_type);
		select_type = xstrdup(value);
		return strstr(value, "cons_avail") ? "select/cons_tres" : value;
	}
	/* The daemons' accounts need not exist on this machine. */
	return "root";
}

static int _on_value(void **data, slurm_parser_enum_t type, const char *key,
		     const char *value, const char *line, char **leftover)
{
	(void) type;
	(void) line;
	(void) leftover;
	*data = xstrdup(_stand_in(key, value));
	return 1;
}

static void _intercept(const char *key)
{
	for (s_p_options_t *option = slurm_conf_options; option->key;
	     option++) {
		if (!xstrcasecmp(option->key, key))
			option->handler = _on_value;
	}
}

static void _restore_select_type(void)
{
	if (!select_type || !xstrcmp(select_type, slurm_conf.select_type))
		return;
	xfree(slurm_conf.select_type);
	slurm_conf.select_type = select_type;
	/* The default of SelectTypeParameters goes with the name, too. */
	if (!has_select_parameters)
		slurm_conf.select_type_param = 0;
}

/* Slurm starts a line with the program's name, and so does complain(). */
static const char *_without_program(const char *line)
{
	size_t length = strlen(program_invocation_short_name);

	if ((strncmp(line, program_invocation_short_name, length) != 0) ||
	    (strncmp(line + length, ": ", 2) != 0))
		return line;
	return line + length + 2;
}

/* Slurm's messages quote the file, so they must not reach a terminal raw. */
static void _replay_messages(void)
{
	char *line = NULL, *previous = NULL;
	size_t size = 0;

	if (!messages || (dup2(real_stderr, STDERR_FILENO) < 0))
		return;
	(void) close(real_stderr);
	(void) fseek(messages, 0, SEEK_SET);
	while (getline(&line, &size, messages) > 0) {
		char *end = strstr(line, ", retrying in ");
		const char *text = _without_program(line);

		*(end ? end : strchrnul(line, '\n')) = '\0';
		if (xstrcmp(text, previous))
			complain("%s", text);
		xfree(previous);
		previous = xstrdup(text);
	}
	xfree(previous);
	free(line);
	(void) fclose(messages);
	messages = NULL;
}

static void _capture_messages(void)
{
	int memory = memfd_create("messages", MFD_CLOEXEC);

	real_stderr = dup(STDERR_FILENO);
	messages = fdopen(memory, "r");
	/* The parser ends a file that it rejects with fatal(), which exits. */
	if (!messages || atexit(_replay_messages) ||
	    (dup2(memory, STDERR_FILENO) < 0))
		die("cannot collect Slurm's messages: %s", strerror(errno));
}

static void _on_tick(int signal_number)
{
	(void) signal_number;
}

/*
 * The parser sleeps sixty times for a missing Include to appear before it
 * gives up. Each tick ends one of those sleeps. Zero stops the ticks.
 */
static void _tick_every(suseconds_t microseconds)
{
	const struct sigaction action = { .sa_handler = _on_tick,
					  .sa_flags = SA_RESTART };
	const struct itimerval timer = { .it_interval.tv_usec = microseconds,
					 .it_value.tv_usec = microseconds };

	if (sigaction(SIGALRM, &action, NULL) ||
	    setitimer(ITIMER_REAL, &timer, NULL))
		die("cannot set a timer: %s", strerror(errno));
}

/* Make a file that includes itself fail before the stack does. */
static void _limit_open_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = MIN(limit.rlim_cur, MAX_OPEN_FILES);
	(void) setrlimit(RLIMIT_NOFILE, &limit);
}

static void _require_regular_file(const char *path)
{
	struct stat status;

	if (stat(path, &status) || access(path, R_OK))
		die("cannot read %s: %s", path, strerror(errno));
	/* Slurm would take a pipe or a folder for an empty file. */
	if (!S_ISREG(status.st_mode))
		die("cannot read %s: Slurm reads only regular files", path);
}

void parser_read(const char *path)
{
	char *rejected = NULL, *with_folder = NULL;

	_require_regular_file(path);
	_intercept("SelectType");
	_intercept("SelectTypeParameters");
	_intercept("SlurmUser");
	_intercept("SlurmdUser");
	_limit_open_files();

	/* Some releases find an Include only if the path has a slash. */
	xstrfmtcat(with_folder, "%s%s", strchr(path, '/') ? "" : "./", path);
	xstrfmtcat(rejected, "Slurm rejects %s", path);
	status_explain_fatal(rejected);
	_tick_every(TICK_MICROSECONDS);
	_capture_messages();
	if (slurm_conf_init(with_folder))
		exit(STATUS_FAILED); /* as fatal() does in most releases */
	_replay_messages();
	_tick_every(0);
	status_explain_fatal(NULL);
	xfree(rejected);
	xfree(with_folder);

	_restore_select_type();
}
