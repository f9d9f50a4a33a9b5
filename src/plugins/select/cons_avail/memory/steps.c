/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job's steps inherit. */

#include "memory/steps.h"
#include "slurm/env_sup.h"
#include "slurm/nodes.h"
#include "slurm/request.h"
#include "slurm/settings.h"

/* What the job holds, in the order of its nodes. Free with xfree(). */
static struct avail_share *_shares(job_record_t *job,
				   const struct avail_request *request)
{
	job_resources_t *resources = job->job_resrcs;
	struct avail_share *shares = xcalloc(
		bit_set_count(resources->node_bitmap) + 1, sizeof(*shares));
	int position = 0;

	for_each_node(index, resources->node_bitmap) {
		struct avail_share *share = &shares[position];

		*share = request_read_node(job, request,
					   node_record_table_ptr[index]);
		share->cpus = job_resources_get_node_cpu_cnt(resources,
							     position, index);
		share->hold_mb = resources->memory_allocated[position++];
	}
	return shares;
}

static bool _step_would_exceed(const struct avail_request *request,
			       const struct avail_share *shares, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (shares[i].hold_mb &&
		    avail_step_would_exceed(request, &shares[i]))
			return true;
	return false;
}

/* Slurm rebuilds the figure from orig_pn_min_memory before a requeue. */
static void _clear_figure(job_record_t *job)
{
	/* --mem-update takes a plain zero for all that the job holds. */
	job->details->pn_min_memory =
		compat_shrinks_by_itself(job) ? MEM_PER_CPU : 0;
	job->bit_flags |= JOB_PER_CPU_CLEARED;
}

extern void steps_settle_figure(job_record_t *job, bool starting)
{
	struct avail_request request;
	struct avail_share *shares;
	size_t count;

	if (!(job->details->pn_min_memory & MEM_PER_CPU))
		return;
	request = request_read(job);
	if (avail_rule(&request) == AVAIL_RULE_CONS_TRES)
		return;

	shares = _shares(job, &request);
	count = bit_set_count(job->job_resrcs->node_bitmap);
	if (_step_would_exceed(&request, shares, count)) {
		_clear_figure(job);
	} else if (starting && !settings.observe &&
		   avail_srun_needs_job_memory(&request, shares, count)) {
		_clear_figure(job);
		/* Its tasks may read the figure, or start more steps. */
		env_sup_set_number(job, "SLURM_MEM_PER_CPU", request.mb);
	}
	xfree(shares);
}

extern void steps_job_ended(job_record_t *job)
{
	job_details_t *details = job->details;

	job->bit_flags &= ~JOB_PER_CPU_CLEARED;
	if (details && !(details->pn_min_memory & ~MEM_PER_CPU) &&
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
