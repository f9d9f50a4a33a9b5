/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts a request to Slurm's test the way that the scheduler would try it. */

#ifndef SAVAIL_REHEARSAL_H
#define SAVAIL_REHEARSAL_H

#include "cmd/fit/trials.h"

/* Whether the test came to this plan just as the scheduler would. */
bool rehearsal_is_needless(const struct diagnosis *found,
			   const job_desc_msg_t *desc,
			   const will_run_response_msg_t *plan);

/* In the partition of found. */
struct outcome rehearse(const struct diagnosis *found, job_desc_msg_t desc);

#endif
