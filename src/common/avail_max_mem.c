/* SPDX-License-Identifier: GPL-2.0-or-later */
/* MaxMemPerNode, for a job on whole nodes. */

#include "avail_math.h"
#include "avail_max_mem.h"

bool avail_max_mem_binds(const struct avail_request *request, uint32_t cpus)
{
	return avail_mul(request->checked_mb_per_cpu, cpus) >
	       request->max_mb_per_node;
}

uint64_t avail_max_mem_usable(const struct avail_request *request,
			      uint32_t cpus, uint64_t usable_mb)
{
	if (!avail_max_mem_binds(request, cpus))
		return usable_mb;
	return avail_min(usable_mb, request->max_mb_per_node);
}
