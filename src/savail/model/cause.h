/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What can keep a job off a node, or waiting at all. */

#ifndef SAVAIL_CAUSE_H
#define SAVAIL_CAUSE_H

#include <stdint.h>

/* Of a node's causes, the first in this order is the one to name. */
enum cause {
	/* No waiting helps: */
	CAUSE_EXCLUDED,
	CAUSE_FEATURES,
	CAUSE_GPUS_TOO_FEW,
	CAUSE_GRES_TOO_FEW,
	CAUSE_CPUS_TOO_FEW,
	CAUSE_MEMORY_TOO_SMALL,
	CAUSE_DISK_TOO_SMALL,
	CAUSE_LIMIT,
	/* An administrator's doing: */
	CAUSE_RESERVATION,
	CAUSE_NODE_STATE,
	/* Until it is back, or its reading expires: */
	CAUSE_MEMORY_LOST,
	/* Other jobs' doing: */
	CAUSE_EXCLUSIVE,
	CAUSE_GPUS_ALLOCATED,
	CAUSE_GRES_ALLOCATED,
	CAUSE_CPUS_ALLOCATED,
	CAUSE_MEMORY_ALLOCATED,
	CAUSE_PREEMPTION,
	CAUSE_AVAILABLE,
	/* Only of a job: */
	CAUSE_HELD,
	CAUSE_DEPENDENCY,
	CAUSE_BEGIN_TIME,
	CAUSE_PARTITION,
	CAUSE_LICENSES,
	CAUSE_PRIORITY,
	CAUSE_TOPOLOGY,
	CAUSE_UNKNOWN
};

/* Sets of a node's causes. */
#define CAUSE_BIT(cause) (UINT32_C(1) << (cause))
#define CAUSES_LASTING (CAUSE_BIT(CAUSE_RESERVATION) - 1)
#define CAUSES_BUSY (CAUSE_BIT(CAUSE_AVAILABLE) - CAUSE_BIT(CAUSE_EXCLUSIVE))

/* CAUSE_AVAILABLE for the empty set. */
enum cause cause_first(uint32_t causes);

/* Stable, for programs: such as "memory-allocated". */
const char *cause_name(enum cause cause);

/* What a node's cause means, such as "other jobs hold the memory". */
const char *cause_meaning(enum cause cause);

#endif
