/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The option for which Slurm refuses a request, found by leaving it out. */

#ifndef SAVAIL_FIT_CULPRIT_H
#define SAVAIL_FIT_CULPRIT_H

#include "diagnosis/diagnosis.h"

/* What to change, in words, or NULL if no one change helps. xfree() it. */
char *culprit_find(const struct diagnosis *found, const job_desc_msg_t *desc);

#endif
