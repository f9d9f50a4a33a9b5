/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The answers that name other jobs, or how the nodes with room are grouped. */

#ifndef SAVAIL_WHY_QUEUE_H
#define SAVAIL_WHY_QUEUE_H

#include "cmd/why/answer.h"

/* Each sets cause and words, or returns false if it has nothing to say. */
bool why_say_order(struct answer *answer);
bool why_say_licenses(struct answer *answer);
bool why_say_requeued(struct answer *answer, time_t begin);

/* Add to words what keeps preemption from making room, if anything does. */
void why_add_preemption(struct answer *answer);

/* Such as "was preempted by job 7, and is suspended...". xfree() the result. */
char *why_suspended(const struct cluster_state *cluster,
		    const struct job_request *request);

#endif
