/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The nodes that a partition and a constraint leave, grouped by hardware, so
 * that finding one for a job takes no walk over them all.
 */

#ifndef SAVAIL_CATALOGUE_H
#define SAVAIL_CATALOGUE_H

#include "slurm/cluster_state.h"

struct catalogue;

/* Must hold for a node if it does for one that is alike but has less memory. */
typedef bool (*catalogue_fits_f)(const node_info_t *node, void *arg);

/* Made at the first call with these arguments, and kept until the exit. */
const struct catalogue *catalogue_get(const struct survey *survey,
				      const partition_info_t *partition,
				      const char *constraint);

uint32_t catalogue_node_count(const struct catalogue *catalogue);

/* The node of the lowest Weight that fits, and of those the first; or NULL. */
const node_info_t *catalogue_choose(const struct catalogue *catalogue,
				    catalogue_fits_f fits, void *arg);

#endif
