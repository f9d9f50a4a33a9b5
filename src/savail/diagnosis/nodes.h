/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The words for what keeps a job off a partition's nodes. */

#ifndef SAVAIL_DIAGNOSIS_NODES_H
#define SAVAIL_DIAGNOSIS_NODES_H

#include "model/grouping.h"

/* Whether the nodes would have no room even when idle and in service. */
static inline bool nodes_too_small(const struct partition_fit *part_fit)
{
	return (part_fit->cause == CAUSE_UNKNOWN) ||
	       (CAUSE_BIT(part_fit->cause) & CAUSES_LASTING);
}

/*
 * The figures and the advice for the cause of part_fit, which is neither
 * CAUSE_AVAILABLE nor CAUSE_PREEMPTION. xfree() the result.
 */
char *nodes_describe(const struct partition_fit *part_fit);

/* The same for a fault other than GROUPING_TOO_FEW; else NULL. */
char *nodes_describe_grouping(const job_info_t *job, struct grouping grouping);

#endif
