/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names of the causes. */

#include "model/cause.h"

static const struct {
	const char *name;
	const char *meaning;
} causes[] = {
	[CAUSE_EXCLUDED] = { "excluded",
			     "ruled out by --exclude or --nodelist" },
	[CAUSE_FEATURES] = { "features", "the constraint is not met" },
	[CAUSE_GPUS_TOO_FEW] = { "gpus-too-few",
				 "too few GPUs even when idle" },
	[CAUSE_GRES_TOO_FEW] = { "gres-too-few",
				 "too little of a GRES even when idle" },
	[CAUSE_CPUS_TOO_FEW] = { "cpus-too-few",
				 "too few CPUs even when idle" },
	[CAUSE_MEMORY_TOO_SMALL] = { "memory-too-small",
				     "too little memory even when idle" },
	[CAUSE_DISK_TOO_SMALL] = { "disk-too-small",
				   "too little temporary disk" },
	[CAUSE_LIMIT] = { "limit", "the partition allows too few CPUs" },
	[CAUSE_RESERVATION] = { "reservation",
				"kept from it by a reservation" },
	[CAUSE_NODE_STATE] = { "node-state", "taking no jobs" },
	[CAUSE_MEMORY_LOST] = { "memory-lost",
				"too much of the memory is lost" },
	[CAUSE_EXCLUSIVE] = { "exclusive", "in use, and not to be shared" },
	[CAUSE_GPUS_ALLOCATED] = { "gpus-allocated",
				   "other jobs hold the GPUs" },
	[CAUSE_GRES_ALLOCATED] = { "gres-allocated", "other jobs hold a GRES" },
	[CAUSE_CPUS_ALLOCATED] = { "cpus-allocated",
				   "other jobs hold the CPUs" },
	[CAUSE_MEMORY_ALLOCATED] = { "memory-allocated",
				     "other jobs hold the memory" },
	[CAUSE_PREEMPTION] = { "preemption", "free once jobs are preempted" },
	[CAUSE_AVAILABLE] = { "available", "with room for it now" },
	[CAUSE_HELD] = { .name = "held" },
	[CAUSE_DEPENDENCY] = { .name = "dependency" },
	[CAUSE_BEGIN_TIME] = { .name = "begin-time" },
	[CAUSE_PARTITION] = { .name = "partition" },
	[CAUSE_LICENSES] = { .name = "licenses" },
	[CAUSE_PRIORITY] = { .name = "priority" },
	[CAUSE_TOPOLOGY] = { .name = "topology" },
	[CAUSE_UNKNOWN] = { .name = "unknown" },
};

enum cause cause_first(uint32_t set)
{
	return set ? (enum cause) __builtin_ctz(set) : CAUSE_AVAILABLE;
}

const char *cause_name(enum cause cause)
{
	return causes[cause].name;
}

const char *cause_meaning(enum cause cause)
{
	return causes[cause].meaning;
}
