/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What savail reads from a node's record. Memory is in MB. */

#ifndef SAVAIL_NODE_H
#define SAVAIL_NODE_H

#include "avail_math.h"
#include "util/compat.h"

/* RealMemory - MemSpecLimit. */
static inline uint64_t node_usable_mb(const node_info_t *node)
{
	return avail_sub(node->real_memory, node->mem_spec_limit);
}

/* The usable memory that no job is allocated. */
static inline uint64_t node_unallocated_mb(const node_info_t *node)
{
	return avail_sub(node_usable_mb(node), compat_node_alloc_mb(node));
}

/* Whether jobs may start there. Slurm powers a node up when one needs it. */
static inline bool node_is_in_service(const node_info_t *node)
{
	const uint32_t closed =
		NODE_STATE_DRAIN | NODE_STATE_FAIL | NODE_STATE_INVALID_REG |
		NODE_STATE_POWERING_DOWN | NODE_STATE_REBOOT_REQUESTED |
		NODE_STATE_REBOOT_ISSUED;

	if (IS_NODE_DOWN(node) || IS_NODE_FUTURE(node) ||
	    (node->node_state & closed))
		return false;
	return !IS_NODE_NO_RESPOND(node) || IS_NODE_POWERED_DOWN(node) ||
	       IS_NODE_POWERING_UP(node);
}

#endif
