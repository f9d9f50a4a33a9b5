/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How savail ends, and what it says on standard error. */

#include "util/exit_status.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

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
	_exit(EXIT_FAILED);
}

void exit_guard(void)
{
	guarded = getpid();
	if (atexit(_on_exit))
		die("out of memory");
}

void exit_on_fatal(void (*explain)(void))
{
	explain_fatal = explain;
}

void exit_use_json(bool wanted)
{
	use_json = wanted;
}

void exit_with(enum exit_status status)
{
	if (fflush(stdout) || ferror(stdout)) {
		complain("cannot write the output: %s", strerror(errno));
		status = EXIT_FAILED;
	}
	guarded = 0;
	exit((int) status);
}

void exit_complain(char *line)
{
	xstrfmtcat(complaints, "%s%s", complaints ? "\n" : "", line);
	line = text_escape(line);
	(void) fprintf(stderr, "savail: %s\n", line);
	xfree(line);
}

void exit_fail(void)
{
	_print_json_error();
	exit_with(EXIT_FAILED);
}
