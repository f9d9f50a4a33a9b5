/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How savail ends, and what it says on standard error. */

#include "status.h"

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "text.h"

static bool exit_is_ours;
static const char *fatal_explanation;

static void _on_exit(void)
{
	if (exit_is_ours)
		return;
	if (fatal_explanation)
		complain("%s", fatal_explanation);
	_exit(STATUS_FAILED);
}

void status_guard(void)
{
	if (atexit(_on_exit))
		die("out of memory");
}

void status_explain_fatal(const char *line)
{
	fatal_explanation = line;
}

void status_exit(enum status status)
{
	if (fflush(stdout) || ferror(stdout)) {
		complain("cannot write the output: %s", strerror(errno));
		status = STATUS_FAILED;
	}
	exit_is_ours = true;
	exit((int) status);
}

static void _complain(const char *format, va_list args)
{
	(void) fputs("savail: ", stderr);
	text_vprint(stderr, format, args);
	(void) fputc('\n', stderr);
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
	status_exit(STATUS_FAILED);
}
