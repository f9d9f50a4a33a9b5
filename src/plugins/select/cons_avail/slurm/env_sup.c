/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The variables that the controller adds to a job's environment. */

#include <string.h>

#include "slurm/env_sup.h"

extern void env_sup_remove(job_record_t *job, const char *prefix)
{
	job_details_t *details = job->details;
	uint32_t kept = 0;

	for (uint32_t i = 0; i < details->env_cnt; i++) {
		char *entry = details->env_sup[i];

		details->env_sup[i] = NULL;
		if (xstrncmp(entry, prefix, strlen(prefix)))
			details->env_sup[kept++] = entry;
		else
			xfree(entry);
	}
	if (!(details->env_cnt = kept))
		xfree(details->env_sup);
}

extern void env_sup_set(job_record_t *job, const char *name, const char *value)
{
	job_details_t *details = job->details;
	char *entry = xstrdup_printf("%s=", name);

	env_sup_remove(job, entry);
	xstrcat(entry, value);
	xrecalloc(details->env_sup, details->env_cnt + 2, sizeof(char *));
	details->env_sup[details->env_cnt++] = entry;
}

extern void env_sup_set_number(job_record_t *job, const char *name,
			       uint64_t value)
{
	char *text = xstrdup_printf("%" PRIu64, value);

	env_sup_set(job, name, text);
	xfree(text);
}
