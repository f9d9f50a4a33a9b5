/* SPDX-License-Identifier: GPL-2.0-or-later */
/* This machine's processors and NUMA nodes, from hwloc. */

#ifndef SAVAIL_HARDWARE_H
#define SAVAIL_HARDWARE_H

#include <stdint.h>

struct cpu_layout {
	unsigned int cpus;
	unsigned int sockets;
	unsigned int cores_per_socket;
	unsigned int threads_per_core;
};

struct numa_node {
	unsigned int id;
	uint64_t memory_mb;
};

struct hardware {
	struct cpu_layout layout;
	unsigned int numa_count;
	struct numa_node *numa; /* xfree() it */
};

/*
 * The whole machine, even from inside a job's cpuset, or die.
 * slurmd_params, which may be NULL, can redefine what a socket is.
 */
struct hardware hardware_read(const char *slurmd_params);

#endif
