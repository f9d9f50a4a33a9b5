/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Precautions for while libslurm reads a slurm.conf. */

#include "slurm/conf_guard.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "util/compat.h"
#include "util/status.h"

#define TICK_MICROSECONDS 2000

static int real_stderr = -1;
static FILE *messages;
static const char *explanation;

void conf_guard_require(const char *path, const char *origin)
{
	struct stat status;

	if (stat(path, &status) || access(path, R_OK))
		die("cannot read %s%s: %s", path, origin, strerror(errno));
	if (S_ISDIR(status.st_mode))
		die("cannot read %s%s: %s", path, origin, strerror(EISDIR));
	/* Slurm would take a pipe for an empty file. */
	if (!S_ISREG(status.st_mode))
		die("cannot read %s%s: Slurm reads only regular files", path,
		    origin);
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
	int memory;

	/* With stderr closed, the file would take its place. */
	if ((real_stderr = dup(STDERR_FILENO)) < 0)
		return;
	memory = memfd_create("messages", MFD_CLOEXEC);
	messages = fdopen(memory, "r");
	if (!messages || (dup2(memory, STDERR_FILENO) < 0))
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

static void _explain_fatal(void)
{
	_replay_messages();
	complain("%s", explanation);
}

void conf_guard_begin(const char *if_fatal, bool hurry)
{
	explanation = if_fatal;
	status_on_fatal(_explain_fatal);
	if (hurry)
		_tick_every(TICK_MICROSECONDS);
	_capture_messages();
}

void conf_guard_end(void)
{
	_replay_messages();
	_tick_every(0);
	status_on_fatal(NULL);
}
