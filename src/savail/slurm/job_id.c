/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Job ids as Slurm writes them. */

#include "slurm/job_id.h"

#include <regex.h>
#include <stdlib.h>

#include "util/exit_status.h"

/* libslurm exports no parser of these that every release has. */
#define NUMBER "[0-9]+"
#define RANGE NUMBER "(-" NUMBER "(:" NUMBER ")?)?"
#define RANGES "\\[" RANGE "(," RANGE ")*(%" NUMBER ")?]"
#define STEP "(\\.(" NUMBER "|batch|extern|interactive))"
#define JOB_ID "^" NUMBER "([+_]" NUMBER "|_" RANGES ")?" STEP "?$"

struct range {
	uint64_t first, last, step;
};

/* Read the next range of a task list that JOB_ID has matched. */
static bool _next_range(char **text, struct range *range)
{
	size_t signs = strspn(*text, "_[,");

	if (!signs)
		return false;
	range->first = strtoull(*text + signs, text, 10);
	range->last =
		(**text == '-') ? strtoull(*text + 1, text, 10) : range->first;
	range->step = (**text == ':') ? strtoull(*text + 1, text, 10) : 1;
	return true;
}

struct job_id job_id_parse(const char *text)
{
	char *rest;
	uint64_t number = strtoull(text, &rest, 10);
	uint64_t component = (*rest == '+') ? strtoull(rest, NULL, 10) : 0;
	struct job_id id = { text, number, (*rest == '+') ? component : NO_VAL,
			     (*rest == '_') ? rest : NULL,
			     strchr(text, '.') ? (strchr(text, '.') + 1) :
						 NULL };
	struct range range;
	regex_t pattern;
	bool valid;

	if (regcomp(&pattern, JOB_ID, REG_EXTENDED | REG_NOSUB))
		die("out of memory");
	valid = !regexec(&pattern, text, 0, NULL, 0) && number &&
		(number < NO_VAL) && (component < NO_VAL);
	regfree(&pattern);
	while (valid && _next_range(&rest, &range))
		valid = (range.first <= range.last) && (range.last < NO_VAL) &&
			range.step && (range.step < NO_VAL);
	if (!valid)
		die("\"%s\" is not a job id such as 7, 7_3, 7_[1-4], 7+1 or 7.0",
		    text);
	return id;
}

static bool _has_task_in(const job_info_t *job, const struct range *range)
{
	bitstr_t *pending = job->array_bitmap;
	uint32_t task = job->array_task_id;

	if (!pending)
		return (task >= range->first) && (task <= range->last) &&
		       !((task - range->first) % range->step);
	for (uint64_t i = range->first;
	     (i <= range->last) && (i < (uint64_t) slurm_bit_size(pending));
	     i += range->step)
		if (slurm_bit_test(pending, (bitoff_t) i))
			return true;
	return false;
}

bool job_id_names(const struct job_id *id, const job_info_t *job)
{
	char *tasks = id->tasks;
	struct range range;

	if (id->component != NO_VAL)
		return (job->het_job_id == id->number) &&
		       (job->het_job_offset == id->component);
	if (!tasks)
		return (job->job_id == id->number) ||
		       (job->array_job_id == id->number) ||
		       (job->het_job_id == id->number);
	if (job->array_job_id != id->number)
		return false;

	while (_next_range(&tasks, &range))
		if (_has_task_in(job, &range))
			return true;
	return false;
}

char *job_id_format(const job_info_t *job)
{
	if (job->het_job_id)
		return xstrdup_printf("%u+%u", job->het_job_id,
				      job->het_job_offset);
	if (job->array_task_str)
		return xstrdup_printf("%u_[%s]", job->array_job_id,
				      job->array_task_str);
	if (job->array_job_id && (job->array_task_id != NO_VAL))
		return xstrdup_printf("%u_%u", job->array_job_id,
				      job->array_task_id);
	return xstrdup_printf("%u", job->job_id);
}

uint32_t job_id_count(const job_info_t *job)
{
	return job->array_bitmap ? slurm_bit_set_count(job->array_bitmap) : 1;
}

char *job_id_step_name(uint32_t step_id)
{
	switch (step_id) {
	case SLURM_BATCH_SCRIPT:
		return xstrdup("batch");
	case SLURM_EXTERN_CONT:
		return xstrdup("extern");
	case SLURM_INTERACTIVE_STEP:
		return xstrdup("interactive");
	case SLURM_PENDING_STEP:
		return xstrdup("TBD");
	default:
		return xstrdup_printf("%u", step_id);
	}
}
