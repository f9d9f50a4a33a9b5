/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a user is certain to have typed on a job's command line. */

#ifndef TYPED_OPTIONS_H
#define TYPED_OPTIONS_H

#include <stdbool.h>

/* Whether the line, which may be NULL, runs this command from any folder. */
bool typed_command(const char *line, const char *name);

/*
 * Whether the line, such as "sbatch -p debug -n4 job.sh", has this option
 * before the script or command. The line and the short name may be NULL.
 *
 * Slurm keeps the line with its quotes removed, and its option parser is not
 * for use in slurmctld. So this stops at the first word that may not be an
 * option of the job, and in any doubt the answer is no.
 */
bool typed_option(const char *line, const char *long_name,
		  const char *short_name);

#endif
