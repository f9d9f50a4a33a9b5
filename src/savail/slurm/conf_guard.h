/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Precautions for while libslurm reads a slurm.conf. It quotes the file raw on
 * standard error, waits a minute for one that is missing, and ends the program
 * if it rejects one.
 */

#ifndef SAVAIL_CONF_GUARD_H
#define SAVAIL_CONF_GUARD_H

#include <stdbool.h>

/* Die unless Slurm can read the file. The message has origin after path. */
void conf_guard_require(const char *path, const char *origin);

/*
 * Hold back Slurm's messages until conf_guard_end() or a fatal(), and then
 * complain() with each; after a fatal(), with if_fatal too. hurry skips all of
 * Slurm's waiting, so it is not for a configuration that has to be fetched.
 */
void conf_guard_begin(const char *if_fatal, bool hurry);
void conf_guard_end(void);

/* Before the end: take the messages, one to a line, or NULL. xfree() them. */
char *conf_guard_take_messages(void);

#endif
