/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The answers that name the jobs which went, or go, before this one. */

#ifndef SAVAIL_WHY_QUEUE_H
#define SAVAIL_WHY_QUEUE_H

#include "cmd/why/answer.h"

/* Each sets cause and words, or returns false if it has nothing to say. */
bool why_say_order(struct answer *answer);
bool why_say_requeued(struct answer *answer, time_t begin);

/* Such as "was preempted by job 7, and is suspended...". xfree() the result. */
char *why_suspended(const struct cluster_state *cluster,
		    const struct job_request *request);

#endif
