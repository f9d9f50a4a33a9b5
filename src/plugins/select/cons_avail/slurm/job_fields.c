/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Borrowing the fields of a job's record, and giving them back. */

#include "slurm/job_fields.h"

#define GRES_GROUPS (JOB_FIELDS_GPU_MEMORY | JOB_FIELDS_ANSWER)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define SAVE(group, name, path) own.name = job->path;
#define RESTORE(group, name, path)            \
	if (own->groups & JOB_FIELDS_##group) \
		job->path = own->name;

/* Slurm may free the string, so the job gets a copy while we keep its own. */
#define SAVE_STRING(group, name, path)         \
	if (groups & JOB_FIELDS_##group) {     \
		own.name = job->path;          \
		job->path = xstrdup(own.name); \
	}
#define RESTORE_STRING(group, name, path)       \
	if (own->groups & JOB_FIELDS_##group) { \
		xfree(job->path);               \
		job->path = own->name;          \
	}

#define SAVE_GRES(group, name) walk->next->name = entry->name;
#define RESTORE_GRES(group, name)              \
	if (walk->groups & JOB_FIELDS_##group) \
		entry->name = walk->next->name;
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct {
	job_gres_fields_t *next;
	uint32_t groups;
} gres_walk_t;

static int _save_gres(void *x, void *arg)
{
	const gres_job_state_t *entry = ((gres_state_t *) x)->gres_data;
	gres_walk_t *walk = arg;

	JOB_GRES_FIELDS(SAVE_GRES)
	walk->next++;
	return 0;
}

static int _restore_gres(void *x, void *arg)
{
	gres_job_state_t *entry = ((gres_state_t *) x)->gres_data;
	gres_walk_t *walk = arg;

	JOB_GRES_FIELDS(RESTORE_GRES)
	walk->next++;
	return 0;
}

extern job_fields_t job_fields_borrow(job_record_t *job, uint32_t groups)
{
	job_fields_t own = { .job = job, .groups = groups };

	JOB_FIELDS(SAVE)
	JOB_STRINGS(SAVE_STRING)
	if (groups & JOB_FIELDS_ANSWER)
		own.answer = compat_answer_set_aside(job);
	if ((groups & GRES_GROUPS) && job->gres_list_req) {
		own.gres = xcalloc(list_count(job->gres_list_req) + 1,
				   sizeof(*own.gres));
		list_for_each(job->gres_list_req, _save_gres,
			      &(gres_walk_t){ own.gres, groups });
	}
	return own;
}

extern void job_fields_restore(job_fields_t *own)
{
	job_record_t *job = own->job;

	JOB_FIELDS(RESTORE)
	JOB_STRINGS(RESTORE_STRING)
	if (own->groups & JOB_FIELDS_ANSWER)
		compat_answer_restore(job, &own->answer);
	if (own->gres)
		list_for_each(job->gres_list_req, _restore_gres,
			      &(gres_walk_t){ own->gres, own->groups });
	xfree(own->gres);
}

extern void job_fields_keep(job_fields_t *own)
{
	own->groups = 0;
	xfree(own->gres);
}

extern void job_fields_rewind(job_fields_t *own)
{
	job_fields_restore(own);
	*own = job_fields_borrow(own->job, own->groups);
}
