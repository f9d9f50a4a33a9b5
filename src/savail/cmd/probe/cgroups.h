/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the memory controller, cgroup v1 or v2, has charged to Slurm's jobs. */

#ifndef SAVAIL_CGROUPS_H
#define SAVAIL_CGROUPS_H

#include <stdint.h>

/* Memory that the kernel cannot reclaim, so never page cache. */
struct cgroup_use {
	uint64_t total_mb;
	uint64_t shared_mb; /* of that, in tmpfs and shared memory */
	uint64_t process_mb; /* and anonymous */
};

struct cgroups {
	unsigned int version; /* 0 if Slurm has no memory cgroup for the node */
	unsigned int job_count;
	struct cgroup_use jobs;
	uint64_t removed_shared_mb; /* charged to job cgroups that are gone */
	uint64_t limit_mb; /* of the container that we are in, or UINT64_MAX */
	struct cgroup_use container; /* only with a limit */
};

/* CgroupMountpoint. Dies if Slurm rejects cgroup.conf. */
const char *cgroups_mountpoint(void);

/* kernel_mb is all that the machine's kernel holds and cannot reclaim. */
struct cgroups cgroups_read(const char *mountpoint, const char *node_name,
			    uint64_t kernel_mb);

#endif
