/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Walking sets of nodes, and what cons_tres keeps about each. */

#include "slurm/nodes.h"

extern void nodes_unlist_job(job_record_t *job)
{
#if NODE_JOBS_GO_STALE
	if (!*cons_tres.node_usage || !job->job_resrcs ||
	    !job->job_resrcs->node_bitmap)
		return;
	for_each_node(index, job->job_resrcs->node_bitmap) {
		list_t *jobs = (*cons_tres.node_usage)[index].jobs;

		if (jobs)
			list_delete_ptr(jobs, job);
	}
#else
	(void) job;
#endif
}
