/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's own test of a request. */

#include "slurm/will_run.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "slurm/conf_guard.h"
#include "slurm/controller.h"

/* The controller's errors are in one range, and a job_submit plugin's is -1. */
static bool _is_refusal(int error)
{
	if ((error == ESLURM_SUBMISSIONS_DISABLED) ||
	    (error == ESLURM_IN_STANDBY_MODE) ||
	    (error == ESLURM_USER_ID_MISSING))
		return false;
	return (error == SLURM_ERROR) ||
	       ((error >= ESLURM_INVALID_PARTITION_NAME) &&
		(error < ESLURM_INVALID_PARTITION_NAME + 1000));
}

struct will_run will_run_ask(job_desc_msg_t desc, bool aloud)
{
	char host[HOST_NAME_MAX + 1] = "", *unwanted;
	struct will_run answer = { 0 };

	controller_connect();
	(void) gethostname(host, HOST_NAME_MAX);
	desc.alloc_node = host;
	desc.alloc_sid = getsid(0);

	/* libslurm prints what the site's job_submit plugin has to say. */
	conf_guard_begin("cannot have the request tested", false);
	if (slurm_job_will_run2(&desc, &answer.plan))
		answer.error = errno;
	unwanted = aloud ? NULL : conf_guard_take_messages();
	conf_guard_end();
	xfree(unwanted);

	errno = answer.error;
	if (answer.error ? !_is_refusal(answer.error) : !answer.plan)
		controller_fail("have the request tested");
	return answer;
}
