/* SPDX-License-Identifier: GPL-2.0-or-later */
/* This machine's processors and NUMA nodes, from hwloc. */

#include "probe/hardware.h"

#include <errno.h>
#include <hwloc.h>

#include "util/compat.h"
#include "util/status.h"

#define BYTES_PER_MB (UINT64_C(1) << 20)

static unsigned int _count(hwloc_topology_t topology, hwloc_obj_type_t type,
			   unsigned int otherwise)
{
	int count = hwloc_get_nbobjs_by_type(topology, type);

	return (count > 0) ? (unsigned int) count : otherwise;
}

static hwloc_obj_type_t _socket_type(hwloc_topology_t topology,
				     const char *slurmd_params)
{
	hwloc_obj_t numa =
		hwloc_get_obj_by_type(topology, HWLOC_OBJ_NUMANODE, 0);

	if (xstrcasestr(slurmd_params, "l3cache_as_socket"))
		return HWLOC_OBJ_L3CACHE;
	if (xstrcasestr(slurmd_params, "numa_node_as_socket") && numa)
		return numa->parent->type;
	return HWLOC_OBJ_PACKAGE;
}

static struct cpu_layout _layout(hwloc_topology_t topology,
				 const char *slurmd_params)
{
	unsigned int threads = _count(topology, HWLOC_OBJ_PU, 1);
	unsigned int cores = _count(topology, HWLOC_OBJ_CORE, threads);
	unsigned int sockets =
		_count(topology, _socket_type(topology, slurmd_params), 1);
	struct cpu_layout layout = {
		.sockets = sockets,
		.cores_per_socket = MAX(cores / sockets, 1),
		.threads_per_core = MAX(threads / cores, 1),
	};

	/* Fewer than threads if cores differ: Slurm cannot express that. */
	layout.cpus = layout.sockets * layout.cores_per_socket *
		      layout.threads_per_core;
	return layout;
}

struct hardware hardware_read(const char *slurmd_params)
{
	struct hardware hardware;
	hwloc_topology_t topology;

	if (hwloc_topology_init(&topology) ||
	    hwloc_topology_set_flags(topology,
				     HWLOC_TOPOLOGY_FLAG_WHOLE_SYSTEM) ||
	    hwloc_topology_load(topology))
		die("hwloc cannot read this machine: %s", strerror(errno));

	hardware.layout = _layout(topology, slurmd_params);
	hardware.numa_count = _count(topology, HWLOC_OBJ_NUMANODE, 0);
	hardware.numa = xcalloc(hardware.numa_count, sizeof(*hardware.numa));
	for (unsigned int i = 0; i < hardware.numa_count; i++) {
		hwloc_obj_t numa =
			hwloc_get_obj_by_type(topology, HWLOC_OBJ_NUMANODE, i);

		hardware.numa[i].id = numa->os_index;
		hardware.numa[i].memory_mb =
			numa->attr->numanode.local_memory / BYTES_PER_MB;
	}
	hwloc_topology_destroy(topology);
	return hardware;
}
