/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What sbatch would send to the controller for a command line. */

#ifndef SAVAIL_SUBMISSION_H
#define SAVAIL_SUBMISSION_H

#include "slurm/script.h"

struct submission {
	job_desc_msg_t *desc;
	struct script script; /* all zero without one */
	const char *script_argument; /* the first that looks like an option */
	bool held;
	uid_t user;
	/* Long names of the options that were given, comma-separated: */
	char *left_to_slurm; /* they bear on its test, but on no figure */
	char *unweighed;
	struct submission *next; /* component of a heterogeneous job, or NULL */
};

/* Call this once before using Slurm's option parser in any other way. */
void submission_load_parser(void);

/*
 * Reads the script, then the SBATCH_ variables, then the options, and the last
 * wins. words[0] is skipped. It exits with an error if sbatch would. The result
 * is left to the exit.
 */
struct submission *submission_read(int count, char **words);

#endif
