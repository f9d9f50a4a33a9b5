/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Precautions for while libslurm reads a slurm.conf. */

#include "slurm/conf_guard.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "slurm/libc_overrides.h"
#include "util/exit_status.h"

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

char *conf_guard_take_messages(void)
{
	char *line = NULL, *previous = NULL, *all = NULL;
	size_t size = 0;

	if (!messages || (dup2(real_stderr, STDERR_FILENO) < 0))
		return NULL;
	(void) close(real_stderr);
	(void) fseek(messages, 0, SEEK_SET);
	while (getline(&line, &size, messages) > 0) {
		char *end = strstr(line, ", retrying in ");
		const char *text = _without_program(line);

		*(end ? end : strchrnul(line, '\n')) = '\0';
		if (xstrcmp(text, previous))
			xstrfmtcat(all, "%s%s", all ? "\n" : "", text);
		xfree(previous);
		previous = xstrdup(text);
	}
	xfree(previous);
	free(line);
	(void) fclose(messages);
	messages = NULL;
	return all;
}

/* Slurm's messages quote the file, so they must not reach a terminal raw. */
static void _replay_messages(void)
{
	char *all = conf_guard_take_messages(), *rest = all, *line;

	while ((line = strsep(&rest, "\n")))
		complain("%s", line);
	xfree(all);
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

static void _explain_fatal(void)
{
	_replay_messages();
	complain("%s", explanation);
}

void conf_guard_begin(const char *if_fatal, bool hurry)
{
	explanation = if_fatal;
	exit_on_fatal(_explain_fatal);
	libc_skip_sleep(hurry);
	_capture_messages();
}

void conf_guard_end(void)
{
	_replay_messages();
	libc_skip_sleep(false);
	exit_on_fatal(NULL);
}
