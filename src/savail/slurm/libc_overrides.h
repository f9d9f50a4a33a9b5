/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * savail defines stat(), fopen() and sleep(), and libslurm finds those before
 * the C library's. Slurm's parser has no other hook for the files that it
 * includes. Until one of these functions is called, all three act as usual.
 */

#ifndef SAVAIL_SLURM_LIBC_OVERRIDES_H
#define SAVAIL_SLURM_LIBC_OVERRIDES_H

#include "util/compat.h"

/* Returns the file to use in place of path, or NULL. The caller xfree()s it. */
typedef char *(*libc_substitute_f)(const char *path, bool opening);

/* NULL ends it. */
void libc_substitute_files(libc_substitute_f substitute);

/* The parser sleeps for a minute before it gives up on a missing Include. */
void libc_skip_sleep(bool skip);

#endif
