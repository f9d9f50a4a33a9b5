/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of savail why. */

#ifndef SAVAIL_WHY_H
#define SAVAIL_WHY_H

#include "cmd/why/answer.h"

/* sentence.c: set cause and words, from Slurm's reason and the nodes. */
void why_sentence(struct answer *answer);

/* pending.c */
void why_report_pending(const struct answer *answer, bool json);

/* started.c: request is from job_request_read(). */
void why_report_started(const struct cluster_state *cluster,
			const struct job_request *request, bool json);

#endif
