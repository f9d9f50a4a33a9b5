/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether nodes that each have room may also go together in one job. */

#ifndef SAVAIL_GROUPING_H
#define SAVAIL_GROUPING_H

#include "model/partition_fit.h"
#include "slurm/topology.h"

enum grouping_fault {
	GROUPING_FITS,
	GROUPING_TOO_FEW, /* however they are grouped */
	GROUPING_NO_COMMON_SWITCH,
	GROUPING_TOO_MANY_SWITCHES, /* for --switches */
	GROUPING_NOT_CONTIGUOUS
};

struct grouping {
	enum grouping_fault fault;
	uint32_t most; /* nodes with room in the largest group allowed */
};

/*
 * open has an entry for each node index: NULL, or a node that the job may have
 * once the causes in gone are.
 */
struct grouping grouping_test(const struct partition_fit *part_fit,
			      const struct topology *topology, uint32_t gone,
			      const struct node_fit *const *open);

#endif
