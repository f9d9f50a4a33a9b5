/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job's steps inherit. */

#include "slurm/nodes.h"
#include "slurm/request.h"
#include "memory/steps.h"

static bool _step_would_exceed(job_record_t *job)
{
	job_resources_t *resources = job->job_resrcs;
	struct avail_request request = request_read(job);
	int position = 0;

	for_each_node(index, resources->node_bitmap) {
		struct avail_share share = {
			.usable_mb =
				node_usable_mb(node_record_table_ptr[index]),
			.cpus = job_resources_get_node_cpu_cnt(resources,
							       position, index),
			.hold_mb = resources->memory_allocated[position],
		};

		if (share.hold_mb && avail_step_would_exceed(&request, &share))
			return true;
		position++;
	}
	return false;
}

extern void steps_job_started(job_record_t *job)
{
	job_resources_t *resources = job->job_resrcs;

	if ((!IS_JOB_RUNNING(job) && !IS_JOB_SUSPENDED(job)) || !job->details ||
	    !job->part_ptr || !resources || !resources->node_bitmap ||
	    !resources->memory_allocated)
		return;

	/* Slurm rebuilds this from orig_pn_min_memory before a requeue. */
	if ((job->details->pn_min_memory & MEM_PER_CPU) &&
	    _step_would_exceed(job)) {
		job->details->pn_min_memory = 0;
		job->bit_flags |= JOB_PER_CPU_CLEARED;
	}
}

extern void steps_job_ended(job_record_t *job)
{
	job_details_t *details = job->details;

	job->bit_flags &= ~JOB_PER_CPU_CLEARED;
	if (details && !details->pn_min_memory &&
	    (details->orig_pn_min_memory & MEM_PER_CPU) &&
	    ((job->bit_flags & JOB_MEM_SET) || !job->mem_per_tres))
		details->pn_min_memory = details->orig_pn_min_memory;
}
