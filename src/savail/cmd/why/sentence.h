/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One sentence on what a pending job waits for. */

#ifndef SAVAIL_WHY_SENTENCE_H
#define SAVAIL_WHY_SENTENCE_H

#include "cmd/why/answer.h"

/* Set cause and words, from the diagnosis and from Slurm's reason. */
void why_sentence(struct answer *answer);

#endif
