/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job's steps inherit. */

#include "slurm/nodes.h"
#include "slurm/request.h"
#include "memory/steps.h"

static bool _step_would_exceed(job_record_t *job)
{
	job_resources_t *resources = job->job_resrcs;
	struct avail_request request = request_read(job);
	bool exceeds = false;
	int position = 0;

	for_each_node(index, resources->node_bitmap) {
		struct avail_share share = request_read_node(
			job, &request, node_record_table_ptr[index]);

		share.cpus = job_resources_get_node_cpu_cnt(resources, position,
							    index);
		share.hold_mb = resources->memory_allocated[position];
		if (share.hold_mb && avail_step_would_exceed(&request, &share))
			exceeds = true;
		position++;
	}
	return exceeds;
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

static bool _exceeds_its_job(const step_record_t *step)
{
	const job_resources_t *resources = step->job_ptr->job_resrcs;
	uint32_t in_job = 0, in_step = 0;

	for_each_node(index, resources->node_bitmap) {
		uint64_t held = resources->memory_allocated[in_job++];

		if (bit_test(step->step_node_bitmap, index) &&
		    (step->memory_allocated[in_step++] > held) && held)
			return true;
	}
	return false;
}

extern void steps_step_started(step_record_t *step)
{
	job_resources_t *resources;
	uint32_t in_job = 0, in_step = 0;

	/* The extern step has no memory of its own. */
	if ((xsize(step) != sizeof(*step)) || !step->memory_allocated ||
	    !step->step_node_bitmap)
		return;
	resources = step->job_ptr->job_resrcs;
	if (!resources || !resources->memory_allocated ||
	    !resources->memory_used || !_exceeds_its_job(step))
		return;

	for_each_node(index, resources->node_bitmap) {
		uint64_t held = resources->memory_allocated[in_job];
		uint64_t *used = &resources->memory_used[in_job++];
		uint64_t *mb;

		if (!bit_test(step->step_node_bitmap, index))
			continue;
		mb = &step->memory_allocated[in_step++];
		if (!(step->flags & (SSF_MEM_ZERO | SSF_OVERLAP_FORCE)))
			*used = avail_sub(*used, *mb);
		if (held)
			*mb = MIN(*mb, held);
	}

	/*
	 * Like a step with --mem=0, it now counts against no other, and Slurm
	 * gives nothing back when it ends. If it used up the job's memory,
	 * Slurm would refuse even a step with --overlap.
	 */
	step->flags |= SSF_MEM_ZERO;
}
