/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's account of memory. */

#ifndef SAVAIL_MEMINFO_H
#define SAVAIL_MEMINFO_H

#include <stdint.h>

struct meminfo {
	uint64_t total_mb;
	uint64_t free_mb;
	uint64_t available_mb;
	uint64_t cache_mb; /* available, though not free */
	uint64_t zfs_cache_mb; /* that ZFS would give back, besides those */
	uint64_t shared_mb; /* tmpfs and shared memory: not available */
	uint64_t huge_pages_mb; /* nor are these */
	uint64_t process_mb; /* anonymous pages */
	uint64_t slab_mb; /* the part that cannot be reclaimed */
	uint64_t kernel_mb; /* that, page tables and stacks */
};

/*
 * Read a file in the form of /proc/meminfo, or die. ZFS's figures are looked
 * for where they would be in /proc, from that file's folder.
 */
struct meminfo meminfo_read(const char *path);

#endif
