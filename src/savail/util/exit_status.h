/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How savail ends, and what it says on standard error. */

#ifndef SAVAIL_EXIT_STATUS_H
#define SAVAIL_EXIT_STATUS_H

#include "util/compat.h"

enum exit_status {
	EXIT_FINE = 0,
	EXIT_FINDINGS = 1,
	EXIT_FAILED = 2 /* could not run */
};

/*
 * From here on, any exit() but exit_with's ends with EXIT_FAILED.
 * libslurm's fatal() exits with 1, which would read as "findings".
 */
void exit_guard(void);

/* Have such an exit call explain() first, to complain(). NULL for none. */
void exit_on_fatal(void (*explain)(void));

/* Whether a failure also prints the complaints as JSON, under "error". */
void exit_use_json(bool wanted);

/* Exit; with EXIT_FAILED instead if standard output could not be written. */
_Noreturn void exit_with(enum exit_status status);

/* Print "savail: LINE" on standard error, escaped, and xfree() line. */
void exit_complain(char *line);
#define complain(...) exit_complain(xstrdup_printf(__VA_ARGS__))

/* Exit with EXIT_FAILED, for the reasons given to complain(). */
_Noreturn void exit_fail(void);
#define die(...) (complain(__VA_ARGS__), exit_fail())

#endif
