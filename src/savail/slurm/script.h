/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The #SBATCH lines of a batch script. */

#ifndef SAVAIL_SCRIPT_H
#define SAVAIL_SCRIPT_H

#include "util/compat.h"

struct script {
	char *body;
	char **words; /* of its #SBATCH lines, in order, from words[1] on */
	int word_count; /* with words[0], which getopt skips */
	uint32_t
		ignored_line; /* the first #SBATCH that sbatch skips, or zero */
	uint32_t foreign_line; /* the first #PBS or #BSUB, or zero */
};

/* Dies of a file that sbatch would not take. The result is left to the exit. */
struct script script_read(const char *path);

/* The same for one that is in memory. path is only for the messages. */
struct script script_parse(const char *path, char *body);

#endif
