/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How savail ends, and what it says on standard error. */

#ifndef SAVAIL_STATUS_H
#define SAVAIL_STATUS_H

#include "util/compat.h"

enum status {
	STATUS_FINE = 0,
	STATUS_FINDINGS = 1,
	STATUS_FAILED = 2 /* could not run */
};

/*
 * From here on, any exit() but status_exit's ends with STATUS_FAILED.
 * libslurm's fatal() exits with 1, which would read as "findings".
 */
void status_guard(void);

/* Have such an exit call explain() first, to complain(). NULL for none. */
void status_on_fatal(void (*explain)(void));

/* Whether a failure also prints the complaints as JSON, under "error". */
void status_use_json(bool wanted);

/* Exit; with STATUS_FAILED instead if standard output could not be written. */
_Noreturn void status_exit(enum status status);

/* Print "savail: LINE" on standard error, escaped, and xfree() line. */
void status_complain(char *line);
#define complain(...) status_complain(xstrdup_printf(__VA_ARGS__))

/* Exit with STATUS_FAILED, for the reasons given to complain(). */
_Noreturn void status_fail(void);
#define die(...) (complain(__VA_ARGS__), status_fail())

#endif
