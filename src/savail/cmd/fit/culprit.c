/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The option for which Slurm refuses a request. savail does not model all of
 * them, so it puts the request to Slurm's test again without each in turn, and
 * then with fewer tasks.
 */

#include "cmd/fit/culprit.h"

#include "avail_math.h"
#include "cmd/fit/rehearsal.h"

/* Each takes one option out, and returns it. NULL if the job has none such. */
typedef char *leave_out_t(job_desc_msg_t *desc);

static char *_number(uint16_t *field, const char *option)
{
	uint16_t value = *field;

	*field = NO_VAL16;
	return (value && (value < NO_VAL16)) ?
		       xstrdup_printf("%s=%u", option, value) :
		       NULL;
}

static char *_text(char **field, const char *option)
{
	const char *value = *field;

	*field = NULL;
	return value ? xstrdup_printf("%s=%s", option, value) : NULL;
}

static char *_sockets(job_desc_msg_t *desc)
{
	char *option = _number(&desc->ntasks_per_socket, "--ntasks-per-socket");

	if (!option)
		option = _number(&desc->sockets_per_node, "--sockets-per-node");
	return option ? option :
			_number(&desc->cores_per_socket, "--cores-per-socket");
}

static char *_tasks_per_core(job_desc_msg_t *desc)
{
	return _number(&desc->ntasks_per_core, "--ntasks-per-core");
}

static char *_tasks_per_node(job_desc_msg_t *desc)
{
	return trials_has(desc->num_tasks) ?
		       _number(&desc->ntasks_per_node, "--ntasks-per-node") :
		       NULL;
}

static char *_segment(job_desc_msg_t *desc)
{
	return _number(compat_segment_size(desc), "--segment");
}

static char *_contiguous(job_desc_msg_t *desc)
{
	bool was_set = (desc->contiguous == 1);

	desc->contiguous = 0;
	return was_set ? xstrdup("--contiguous") : NULL;
}

static char *_nodelist(job_desc_msg_t *desc)
{
	return _text(&desc->req_nodes, "--nodelist");
}

static char *_constraint(job_desc_msg_t *desc)
{
	return _text(&desc->features, "--constraint");
}

static char *_binding(job_desc_msg_t *desc)
{
	if (!desc->tres_per_job && !desc->tres_per_node && !desc->tres_per_task)
		return NULL;
	desc->bitflags =
		(desc->bitflags & ~GRES_ENFORCE_BIND) | GRES_DISABLE_BIND;
	return xstrdup("the binding of its GPUs to cores (see --gres-flags)");
}

static char *_exclusive(job_desc_msg_t *desc)
{
	bool was_set = (desc->shared == JOB_SHARED_NONE);

	desc->shared = NO_VAL16;
	return was_set ? xstrdup("--exclusive") : NULL;
}

static bool _passes_with_tasks(const struct diagnosis *found,
			       job_desc_msg_t desc, uint32_t tasks)
{
	desc.min_cpus =
		avail_div_up(avail_mul(desc.min_cpus, tasks), desc.num_tasks);
	desc.num_tasks = tasks;
	return rehearse(found, desc).plan;
}

/* The most tasks that it passes with, by bisection; or zero. */
static uint32_t _most_tasks(const struct diagnosis *found,
			    const job_desc_msg_t *desc)
{
	uint32_t passing = trials_has(desc->min_nodes) ? desc->min_nodes : 1,
		 failing = desc->num_tasks;

	if (!trials_has(failing) || (failing <= passing) ||
	    !_passes_with_tasks(found, *desc, passing))
		return 0;
	while ((failing - passing) > 1) {
		uint32_t middle = passing + ((failing - passing) / 2);

		if (_passes_with_tasks(found, *desc, middle))
			passing = middle;
		else
			failing = middle;
	}
	return passing;
}

char *culprit_find(const struct diagnosis *found, const job_desc_msg_t *desc)
{
	static leave_out_t *const suspects[] = {
		_segment,	 _sockets,	  _contiguous,
		_binding,	 _nodelist,	  _constraint,
		_tasks_per_core, _tasks_per_node, _exclusive
	};
	char *words = NULL;
	uint32_t tasks;

	for (size_t i = 0; !words && (i < ARRAY_SIZE(suspects)); i++) {
		job_desc_msg_t without = *desc;
		char *option = suspects[i](&without);

		if (option && rehearse(found, without).plan)
			words = xstrdup_printf(
				"no set of nodes suits it with %s. Slurm would accept it without that",
				option);
		xfree(option);
	}
	if (!words && (tasks = _most_tasks(found, desc)))
		words = xstrdup_printf(
			"it has %u tasks, and Slurm finds nodes for %u. Ask for --ntasks=%u or fewer",
			desc->num_tasks, tasks, tasks);
	return words;
}
