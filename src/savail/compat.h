/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm's headers, and all that differs between its releases.
 * No other file of savail looks at Slurm's version.
 *
 * libslurm exports only names that start with slurm_. slurm_xlator.h maps
 * Slurm's own names to those, so xmalloc(), xstrfmtcat() and the like work.
 */

#ifndef SAVAIL_COMPAT_H
#define SAVAIL_COMPAT_H

#include "config.h"

#include "slurm/slurm.h"

#define SLURM_SINCE(major, minor) \
	(SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(major, minor, 0))

/* First, because it renames what the others declare. */
#include "src/common/slurm_xlator.h"

#include "src/common/read_config.h"
#include "src/common/slurm_protocol_defs.h"
#include "src/common/xmalloc.h"
#include "src/common/xstring.h"

/* A pointer to one of Slurm's host lists. */
#if SLURM_SINCE(23, 11)
typedef hostlist_t *hostlist_ptr;
#else
typedef hostlist_t hostlist_ptr;
#endif

#if SLURM_SINCE(26, 5)
#define slurm_free_ctl_conf slurm_free_conf
#endif

#if SLURM_SINCE(25, 11)
#define CR_CORE SELECT_CORE
#define CR_CPU SELECT_CPU
#define CR_MEMORY SELECT_MEMORY
#define CR_SOCKET SELECT_SOCKET
#endif

/* The flag of TaskPluginParam=SlurmdSpecOverride. */
#if SLURM_SINCE(25, 5)
#define COMPAT_SPEC_OVERRIDE SLURMD_SPEC_OVERRIDE
#else
#define COMPAT_SPEC_OVERRIDE 0
#endif

/* Whether a partition's Nodes= may hold words such as feature{gpu}. */
#define COMPAT_HOSTLIST_FUNCTIONS SLURM_SINCE(24, 11)

static inline uint64_t compat_node_alloc_mb(const node_info_t *node)
{
#if SLURM_SINCE(25, 5)
	return node->alloc_memory;
#else
	uint64_t mb = 0;

	slurm_get_select_nodeinfo(node->select_nodeinfo,
				  SELECT_NODEDATA_MEM_ALLOC,
				  NODE_STATE_ALLOCATED, &mb);
	return mb;
#endif
}

static inline uint16_t compat_node_alloc_cpus(const node_info_t *node)
{
#if SLURM_SINCE(25, 5)
	return node->alloc_cpus;
#else
	uint16_t cpus = 0;

	slurm_get_select_nodeinfo(node->select_nodeinfo, SELECT_NODEDATA_SUBCNT,
				  NODE_STATE_ALLOCATED, &cpus);
	return cpus;
#endif
}

#endif
