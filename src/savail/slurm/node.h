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

#endif
