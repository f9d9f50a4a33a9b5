/* SPDX-License-Identifier: GPL-2.0-or-later */
/* When a limit is what a pending job waits for. */

#ifndef SAVAIL_WHY_LIMITS_H
#define SAVAIL_WHY_LIMITS_H

#include "cmd/why/answer.h"

/* Whether the limits in one of a job's partitions will never let it pass. */
bool why_limits_bar(const struct partition_fit *part_fit);

/* Set answer->limits, and put a limit in place of the sentence if it is due. */
void why_limits(struct answer *answer);

/* The lines and the keys for the limits, and for the steps from the request. */
void why_limits_print(const struct answer *answer);
void why_limits_add_json(const struct answer *answer, json_object *root);

#endif
