/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How savail ends, and what it says on standard error. */

#include "util/status.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/compat.h"
#include "util/jsonout.h"
#include "util/text.h"

static pid_t guarded; /* libslurm forks to fetch a configuration */
static void (*explain_fatal)(void);
static bool use_json;
static char *complaints; /* one to a line */

static void _print_json_error(void)
{
	json_object *root;

	if (!use_json)
		return;
	use_json = false; /* printing may die too */
	root = jsonout_new();
	jsonout_string(root, "error", complaints);
	jsonout_print(root);
}

static void _on_exit(void)
{
	if (getpid() != guarded)
		return;
	if (explain_fatal)
		explain_fatal();
	else
		complain("libslurm could not go on");
	_print_json_error();
	(void) fflush(stdout);
	_exit(STATUS_FAILED);
}

void status_guard(void)
{
	guarded = getpid();
	if (atexit(_on_exit))
		die("out of memory");
}

void status_on_fatal(void (*explain)(void))
{
	explain_fatal = explain;
}

void status_use_json(bool wanted)
{
	use_json = wanted;
}

void status_exit(enum status status)
{
	if (fflush(stdout) || ferror(stdout)) {
		complain("cannot write the output: %s", strerror(errno));
		status = STATUS_FAILED;
	}
	guarded = 0;
	exit((int) status);
}

static void _complain(const char *format, va_list args)
{
	char *line = text_vformat(format, args);

	(void) fputs("savail: ", stderr);
	text_put(stderr, line);
	(void) fputc('\n', stderr);
	xstrfmtcat(complaints, "%s%s", complaints ? "\n" : "", line);
	free(line);
}

void complain(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	_complain(format, args);
	va_end(args);
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	_complain(format, args);
	va_end(args);
	_print_json_error();
	status_exit(STATUS_FAILED);
}
