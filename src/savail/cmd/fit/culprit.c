/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The option for which Slurm refuses a request. savail does not model all of
 * them, so it puts the request to Slurm's test again without each in turn.
 */

#include "cmd/fit/culprit.h"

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

char *culprit_find(const struct diagnosis *found, const job_desc_msg_t *desc)
{
	static leave_out_t *const suspects[] = { _segment,    _sockets,
						 _contiguous, _binding,
						 _nodelist,   _constraint,
						 _exclusive };

	for (size_t i = 0; i < ARRAY_SIZE(suspects); i++) {
		job_desc_msg_t without = *desc;
		char *option = suspects[i](&without);

		if (option && rehearse(found, without).plan)
			return option;
		xfree(option);
	}
	return NULL;
}
