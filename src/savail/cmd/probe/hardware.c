/* SPDX-License-Identifier: GPL-2.0-or-later */
/* This machine's processors and NUMA nodes, from hwloc. */

#include <errno.h>
#include <hwloc.h>

#include "cmd/probe/hardware.h"
#include "util/exit_status.h"

#define BYTES_PER_MB (UINT64_C(1) << 20)

static unsigned int _count(hwloc_topology_t topology, hwloc_obj_type_t type,
			   unsigned int otherwise)
{
	int count = hwloc_get_nbobjs_by_type(topology, type);

	return (count > 0) ? (unsigned int) count : otherwise;
}

static hwloc_obj_type_t _socket_type(hwloc_topology_t topology,
				     const char *parameters)
{
	hwloc_obj_t numa =
		hwloc_get_obj_by_type(topology, HWLOC_OBJ_NUMANODE, 0);

	if (xstrcasestr(parameters, "l3cache_as_socket"))
		return HWLOC_OBJ_L3CACHE;
	if (xstrcasestr(parameters, "numa_node_as_socket") && numa)
		return numa->parent->type;
	return HWLOC_OBJ_PACKAGE;
}

/* Of a processor with two kinds of core, slurmd uses only the fast ones. */
static void _drop_efficiency_cores(hwloc_topology_t topology,
				   const char *parameters)
{
#if HWLOC_API_VERSION >= 0x00020500
	hwloc_bitmap_t fast, cpus;

	if (!COMPAT_SLURMD_DROPS_ECORES ||
	    xstrcasestr(parameters, "allow_ecores"))
		return;
	if (!(fast = hwloc_bitmap_alloc()) || !(cpus = hwloc_bitmap_alloc()))
		die("out of memory");
	for (int kind = 0; kind < hwloc_cpukinds_get_nr(topology, 0); kind++) {
		struct hwloc_info_s *infos;
		unsigned int count;

		if (hwloc_cpukinds_get_info(topology, kind, cpus, NULL, &count,
					    &infos, 0))
			continue;
		for (unsigned int i = 0; i < count; i++)
			if (!xstrcmp(infos[i].name, "CoreType") &&
			    !xstrcmp(infos[i].value, "IntelCore"))
				hwloc_bitmap_or(fast, fast, cpus);
	}
	if (!hwloc_bitmap_iszero(fast) &&
	    hwloc_topology_restrict(topology, fast, 0))
		die("hwloc cannot leave out the efficiency cores: %s",
		    strerror(errno));
	hwloc_bitmap_free(cpus);
	hwloc_bitmap_free(fast);
#else
	(void) topology, (void) parameters;
#endif
}

void probe_read_hardware(struct probe *probe)
{
	const char *own = compat_node_parameters(probe->node);
	char *parameters = xstrdup_printf(
		"%s,%s",
		slurm_conf.slurmd_params ? slurm_conf.slurmd_params : "",
		own ? own : "");
	node_info_t *hardware = &probe->hardware;
	hwloc_topology_t topology;
	unsigned int threads, cores;

	if (hwloc_topology_init(&topology) ||
	    hwloc_topology_set_flags(topology,
				     HWLOC_TOPOLOGY_FLAG_WHOLE_SYSTEM) ||
	    hwloc_topology_load(topology))
		die("hwloc cannot read this machine: %s", strerror(errno));
	_drop_efficiency_cores(topology, parameters);

	threads = _count(topology, HWLOC_OBJ_PU, 1);
	cores = _count(topology, HWLOC_OBJ_CORE, threads);
	hardware->sockets =
		_count(topology, _socket_type(topology, parameters), 1);
	hardware->cores = MAX(cores / hardware->sockets, 1);
	hardware->threads = MAX(threads / cores, 1);
	/* Fewer than threads if cores differ: Slurm cannot express that. */
	hardware->cpus =
		hardware->sockets * hardware->cores * hardware->threads;

	probe->numa_count = _count(topology, HWLOC_OBJ_NUMANODE, 0);
	probe->numa = xcalloc(probe->numa_count, sizeof(*probe->numa));
	for (unsigned int i = 0; i < probe->numa_count; i++) {
		hwloc_obj_t numa =
			hwloc_get_obj_by_type(topology, HWLOC_OBJ_NUMANODE, i);

		probe->numa[i].id = numa->os_index;
		probe->numa[i].memory_mb =
			numa->attr->numanode.local_memory / BYTES_PER_MB;
	}
	hwloc_topology_destroy(topology);
	xfree(parameters);
}
