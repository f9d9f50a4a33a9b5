/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Job ids as Slurm writes them: 7, 7_3, 7_[1-4], 7+1 and 7.0. */

#ifndef SAVAIL_JOB_ID_H
#define SAVAIL_JOB_ID_H

#include "util/compat.h"

struct job_id {
	const char *text;
	uint32_t number;
	uint32_t component; /* or NO_VAL */
	char *tasks; /* text from its "_" on, or NULL */
	const char *step; /* text after its ".", or NULL */
};

/* Dies if text is not an id. */
struct job_id job_id_parse(const char *text);

/* An array's or a heterogeneous job's own number names all of its records. */
bool job_id_names(const struct job_id *id, const job_info_t *job);

/* xfree() the result. */
char *job_id_format(const job_info_t *job);

/* One, or as many as the pending array tasks that share this record. */
uint32_t job_id_count(const job_info_t *job);

/* As after the dot of an id: "0" or "batch". xfree() the result. */
char *job_id_step_name(uint32_t step_id);

#endif
