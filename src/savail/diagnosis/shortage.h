/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The node and the figures that best show what a job lacks. */

#ifndef SAVAIL_SHORTAGE_H
#define SAVAIL_SHORTAGE_H

#include "model/partition_fit.h"

/* cause is a lack of memory, CPUs, GPUs or another GRES. */
const struct figures *shortage_figures(const struct node_fit *fit,
				       enum cause cause);

/* What is unallocated or, for a lasting lack, all that there is. */
uint64_t shortage_left(const struct figures *figures, bool lasting);

/* Of the nodes that lack nothing worse, the one that comes nearest, or NULL. */
const struct node_fit *shortage_nearest(const struct partition_fit *part_fit,
					bool lasting);

/* After what a node has unallocated, name any loss that makes it less. */
void shortage_add_loss(char **words, const struct node_fit *fit,
		       enum cause cause);

/* A clause on the job's CAUSE_MEMORY_LOST, with the figures. xfree() it. */
char *shortage_describe_loss(const struct partition_fit *part_fit);

#endif
