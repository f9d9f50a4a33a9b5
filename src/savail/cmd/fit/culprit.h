/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The option for which Slurm refuses a request, found by leaving it out. */

#ifndef SAVAIL_FIT_CULPRIT_H
#define SAVAIL_FIT_CULPRIT_H

#include "diagnosis/diagnosis.h"

/* Such as "--segment=2". NULL if no one option is at fault. xfree() it. */
char *culprit_find(const struct diagnosis *found, const job_desc_msg_t *desc);

#endif
