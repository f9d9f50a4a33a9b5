/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A few jobs by their ids. */

#include "diagnosis/job_names.h"

#include "slurm/job_id.h"

#define MOST_JOBS 4

void job_names_add(struct job_names *names, const job_info_t *job)
{
	char *id;

	if (++names->count > MOST_JOBS)
		return;
	id = job_id_format(job);
	xstrfmtcat(names->ids, "%s%s", names->ids ? ", " : "", id);
	xfree(id);
}

void job_names_write(char **text, struct job_names *names)
{
	xstrfmtcat(*text, "job%s %s", (names->count > 1) ? "s" : "",
		   names->ids);
	if (names->count > MOST_JOBS)
		xstrfmtcat(*text, " and %u more", names->count - MOST_JOBS);
	xfree(names->ids);
}
