/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Job ids as Slurm writes them. */

#include "slurm/job_id.h"

#include <ctype.h>
#include <stdlib.h>

#include "util/status.h"

struct range {
	uint32_t first;
	uint32_t last;
	uint32_t step;
};

static bool _skip(const char **text, char sign)
{
	if (**text != sign)
		return false;
	(*text)++;
	return true;
}

static bool _read_number(const char **text, uint32_t *number)
{
	unsigned long long value;
	char *end;

	if (!isdigit((unsigned char) **text))
		return false;
	value = strtoull(*text, &end, 10);
	*text = end;
	*number = value;
	return value < NO_VAL;
}

/* FIRST[-LAST[:STEP]] */
static bool _read_range(const char **text, struct range *range)
{
	if (!_read_number(text, &range->first))
		return false;
	range->last = range->first;
	range->step = 1;
	if (_skip(text, '-') &&
	    (!_read_number(text, &range->last) ||
	     (_skip(text, ':') && !_read_number(text, &range->step))))
		return false;
	return range->step && (range->first <= range->last);
}

static bool _read_tasks(const char **text)
{
	struct range range;
	uint32_t number;

	if (!_skip(text, '['))
		return _read_number(text, &number);
	do {
		if (!_read_range(text, &range))
			return false;
	} while (_skip(text, ','));
	if (_skip(text, '%') && !_read_number(text, &number))
		return false;
	return _skip(text, ']');
}

struct job_id job_id_parse(const char *text)
{
	struct job_id id = { .text = text, .component = NO_VAL };
	bool valid = _read_number(&text, &id.number) && id.number;

	if (valid && _skip(&text, '+')) {
		valid = _read_number(&text, &id.component);
	} else if (valid && _skip(&text, '_')) {
		id.tasks = text;
		valid = _read_tasks(&text);
	}
	if (!valid || *text)
		die("\"%s\" is not a job id such as 7, 7_3, 7_[1-4] or 7+1",
		    id.text);
	return id;
}

static bool _has_task_in(const job_info_t *job, const struct range *range)
{
	bitstr_t *pending = job->array_bitmap;
	uint32_t task = job->array_task_id;

	if (!pending)
		return (task >= range->first) && (task <= range->last) &&
		       !((task - range->first) % range->step);
	for (bitoff_t i = range->first;
	     (i <= range->last) && (i < slurm_bit_size(pending));
	     i += range->step)
		if (slurm_bit_test(pending, i))
			return true;
	return false;
}

bool job_id_names(const struct job_id *id, const job_info_t *job)
{
	const char *tasks = id->tasks;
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

	_skip(&tasks, '[');
	do {
		if (_read_range(&tasks, &range) && _has_task_in(job, &range))
			return true;
	} while (_skip(&tasks, ','));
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
