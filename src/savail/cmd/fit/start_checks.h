/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What can still stop a job once Slurm's test has it start now. */

#ifndef SAVAIL_START_CHECKS_H
#define SAVAIL_START_CHECKS_H

#include "diagnosis/diagnosis.h"
#include "slurm/submission.h"

struct obstacle {
	char *reason; /* NULL if there is none; left to the exit */
	enum cause cause;
	bool is_certain;
};

struct obstacle start_checks_run(const struct submission *submission,
				 const struct diagnosis *found,
				 const will_run_response_msg_t *plan);

#endif
