/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The three functions of the C library that savail replaces. */

#include "slurm/libc_overrides.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static libc_substitute_f other_file;
static bool skips_sleep;

void libc_substitute_files(libc_substitute_f substitute)
{
	other_file = substitute;
}

void libc_skip_sleep(bool skip)
{
	skips_sleep = skip;
}

unsigned int sleep(unsigned int seconds)
{
	struct timespec left = { .tv_sec = seconds };

	return (skips_sleep || !nanosleep(&left, &left)) ? 0 : left.tv_sec;
}

int stat(const char *restrict file, struct stat *restrict buf)
{
	char *other = other_file ? other_file(file, false) : NULL;
	int result = fstatat(AT_FDCWD, other ? other : file, buf, 0);

	xfree(other);
	return result;
}

#if defined(__GLIBC__) && !__GLIBC_PREREQ(2, 33)
/* What a call of stat() compiles to there. */
int __xstat(int version, const char *file, struct stat *buf)
{
	(void) version;
	return stat(file, buf);
}
#endif

FILE *fopen(const char *restrict filename, const char *restrict modes)
{
	char *other = other_file ? other_file(filename, true) : NULL;
	FILE *file = fopen64(other ? other : filename, modes);

	xfree(other);
	return file;
}
