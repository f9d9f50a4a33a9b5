/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Runs a command without its output, and prints its exit status, wall time,
 * CPU time and peak RSS in kB. A child's peak starts at its parent's size, so
 * Python cannot do this itself.
 *
 *   stopwatch COMMAND [ARGUMENT]...
 */

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NOT_RUN 127

static double _now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double) now.tv_sec + ((double) now.tv_nsec / 1e9);
}

int main(int argc, char **argv)
{
	double began = _now();
	struct rusage usage;
	struct timeval cpu;
	int status;
	pid_t child;

	if (argc < 2)
		errx(EXIT_FAILURE, "usage: stopwatch COMMAND [ARGUMENT]...");
	if (!(child = fork())) {
		if (freopen("/dev/null", "w", stdout))
			execvp(argv[1], argv + 1);
		err(NOT_RUN, "%s", argv[1]);
	}
	if ((child < 0) || (wait4(child, &status, 0, &usage) < 0))
		err(EXIT_FAILURE, "%s", argv[1]);
	if (!WIFEXITED(status))
		errx(EXIT_FAILURE, "%s got signal %d", argv[1],
		     WTERMSIG(status));

	timeradd(&usage.ru_utime, &usage.ru_stime, &cpu);
	printf("%d %f %f %ld\n", WEXITSTATUS(status), _now() - began,
	       (double) cpu.tv_sec + ((double) cpu.tv_usec / 1e6),
	       usage.ru_maxrss);
	return EXIT_SUCCESS;
}
