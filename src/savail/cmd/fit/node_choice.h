/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Has Slurm's test take the nodes that the scheduler would. */

#ifndef SAVAIL_NODE_CHOICE_H
#define SAVAIL_NODE_CHOICE_H

#include "cmd/fit/trials.h"

/* Whether the test does so by itself. */
bool node_choice_is_plain(const job_desc_msg_t *desc);

struct outcome node_choice_try(const struct diagnosis *found,
			       job_desc_msg_t desc);

#endif
