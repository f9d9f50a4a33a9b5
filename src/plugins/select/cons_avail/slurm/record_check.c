/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a question leaves a job's record as it should. */

#include <string.h>

#include "slurm/job_fields.h"
#include "slurm/record_check.h"
#include "slurm/settings.h"

/* What an answer is made of. Slurm reads these once it has asked. */
#define ANSWER_GROUPS \
	(JOB_FIELDS_ANSWER | JOB_FIELDS_MEMORY | JOB_FIELDS_START_TIME)

typedef struct {
	job_record_t job;
	job_details_t details;
	multi_core_data_t cores;
	int gres_count;
	gres_job_state_t *gres;
} copy_t;

struct record_check {
	job_record_t *job;
	record_check_kind_t kind;
	copy_t before;
};

static int _copy_gres(void *x, void *arg)
{
	copy_t *copy = arg;

	memcpy(&copy->gres[copy->gres_count++], ((gres_state_t *) x)->gres_data,
	       sizeof(*copy->gres));
	return 0;
}

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression) */
#define BLANK(group, name, path)         \
	if (groups & JOB_FIELDS_##group) \
		memset(&job->path, 0, sizeof(job->path));
#define BLANK_GRES(group, name)          \
	if (groups & JOB_FIELDS_##group) \
		entry->name = 0;

/* Set to zero, in the copy, each field that the question may change. */
static void _blank(copy_t *copy, record_check_kind_t kind)
{
	uint32_t groups = (kind == RECORD_CHECK_ANSWER) ? ANSWER_GROUPS : 0;
	job_record_t *job = &copy->job;

	job->details = &copy->details;
	JOB_FIELDS(BLANK)
	JOB_STRINGS(BLANK)
	job->details = NULL;
	job->job_resrcs = NULL;
	job->gres_list_req_accum = NULL; /* worked out anew at each test */
	if (kind == RECORD_CHECK_ANSWER) {
		compat_answer_blank(job);
		job->part_ptr_list = NULL; /* see memory/max_mem.h */
	}

	for (int i = 0; i < copy->gres_count; i++) {
		gres_job_state_t *entry = &copy->gres[i];

		JOB_GRES_FIELDS(BLANK_GRES)
		compat_gres_blank_picked(entry);
	}
}
/* NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression) */

/* By memcpy(), so that padding compares equal too. */
static void _copy(job_record_t *job, record_check_kind_t kind, copy_t *copy)
{
	memcpy(&copy->job, job, sizeof(*job));
	memcpy(&copy->details, job->details, sizeof(*job->details));
	if (job->details->mc_ptr)
		memcpy(&copy->cores, job->details->mc_ptr, sizeof(copy->cores));
	if (job->gres_list_req) {
		copy->gres = xcalloc(list_count(job->gres_list_req) + 1,
				     sizeof(*copy->gres));
		list_for_each(job->gres_list_req, _copy_gres, copy);
	}
	_blank(copy, kind);
}

extern record_check_t *record_check_begin(job_record_t *job,
					  record_check_kind_t kind)
{
	record_check_t *check;

	if (!settings.check_shortlist)
		return NULL;
	check = xmalloc(sizeof(*check));
	check->job = job;
	check->kind = kind;
	_copy(job, kind, &check->before);
	return check;
}

static void _compare(const record_check_t *check, const char *type,
		     const void *before, const void *after, size_t size)
{
	const unsigned char *was = before, *is = after;

	for (size_t offset = 0; offset < size; offset++) {
		if (was[offset] == is[offset])
			continue;
		error("%s: %s changed the record of %pJ, at byte %zu of its %s. Report this.",
		      plugin_type,
		      (check->kind == RECORD_CHECK_PROBE) ? "a probe" :
							    "a question",
		      check->job, offset, type);
		return;
	}
}

extern void record_check_end(record_check_t *check)
{
	copy_t *before, after = { 0 };

	if (!check)
		return;
	before = &check->before;
	_copy(check->job, check->kind, &after);
	_compare(check, "job_record_t", &before->job, &after.job,
		 sizeof(after.job));
	_compare(check, "job_details_t", &before->details, &after.details,
		 sizeof(after.details));
	_compare(check, "multi_core_data_t", &before->cores, &after.cores,
		 sizeof(after.cores));
	for (int i = 0; i < MIN(before->gres_count, after.gres_count); i++)
		_compare(check, "gres_job_state_t", &before->gres[i],
			 &after.gres[i], sizeof(*after.gres));
	xfree(after.gres);
	xfree(before->gres);
	xfree(check);
}
