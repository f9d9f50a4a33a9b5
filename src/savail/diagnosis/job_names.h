/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A few jobs by their ids, such as "jobs 4, 7 and 12 more". */

#ifndef SAVAIL_DIAGNOSIS_JOB_NAMES_H
#define SAVAIL_DIAGNOSIS_JOB_NAMES_H

#include "util/compat.h"

/* Starts as { 0 }. */
struct job_names {
	char *ids;
	uint32_t count;
};

void job_names_add(struct job_names *names, const job_info_t *job);

/* Append them to text, and free the names. */
void job_names_write(char **text, struct job_names *names);

#endif
