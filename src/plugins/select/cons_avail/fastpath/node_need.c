/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The least that cons_tres wants to be free on any node of a job. */

#include "avail_math.h"
#include "fastpath/node_need.h"
#include "slurm/gpus.h"

/* Whether the job neither shares cores nor is in an EXCLUSIVE partition. */
static bool _takes_one_row(const job_record_t *job)
{
	uint16_t max_share = job->part_ptr->max_share;

	return max_share && !(max_share & SHARED_FORCE) &&
	       ((max_share == 1) || (job->details->share_res != 1));
}

/*
 * Before 24.11, cons_tres first tries the job as if all cores were free, and so
 * sees nodes that we would close. That trial is harmless if more nodes or cores
 * can never make it fail. This is so when any nodes will do within the job's
 * node limit, or when its retries are sure to end on the largest nodes.
 */
static bool _trial_cannot_matter(const job_test_t *test)
{
	const job_record_t *job = test->job;
	const job_details_t *details = job->details;
	uint64_t least_cpus =
		MAX(MAX(details->ntasks_per_node, details->cpus_per_task), 1);

	if (job->gres_list_req || details->req_node_bitmap ||
	    details->contiguous || details->overcommit ||
	    (details->max_cpus != NO_VAL) || (job->bit_flags & SPREAD_JOB))
		return false;
	if (test->max_nodes == 1)
		return true;
	if (compat_flat_topology(job->part_ptr) &&
	    (test->min_nodes == test->max_nodes))
		return true;
	return !xstrstr(slurm_conf.topology_plugin, "block") &&
	       ((least_cpus * test->max_nodes) >= details->min_cpus);
}

extern bool node_need_goes_by_rows(const job_record_t *job)
{
	return !_takes_one_row(job) ||
	       (slurm_conf.preempt_mode & PREEMPT_MODE_GANG);
}

static bool _takes_only_free_cores(const job_test_t *test)
{
	return !node_need_goes_by_rows(test->job) &&
	       (slurm_conf.select_type_param &
		(CR_CPU | CR_CORE | CR_SOCKET)) &&
	       (test->job->details->core_spec == NO_VAL16) &&
	       (!SELECTS_TWICE || _trial_cannot_matter(test));
}

static uint32_t _cpus(const job_details_t *details)
{
	uint64_t tasks = details->ntasks_per_node, cpus;

	if (!tasks && !details->overcommit && (details->max_nodes == 1))
		tasks = details->num_tasks;
	cpus = MAX(tasks, 1) * details->cpus_per_task;
	/* cons_tres reckons this in 16 bits. */
	return (cpus && (cpus <= UINT16_MAX)) ? cpus : 1;
}

static uint64_t _mb(const job_details_t *details)
{
	if (!(details->pn_min_memory & MEM_PER_CPU))
		return details->pn_min_memory;
	return avail_mul(details->pn_min_memory & ~MEM_PER_CPU,
			 MAX(details->ntasks_per_node, details->cpus_per_task));
}

static uint64_t _gpus(job_record_t *job)
{
	struct job_spec_gpus gpus = gpus_read_request(job);
	uint64_t count =
		MAX(gpus.per_node, MAX(gpus.per_socket, gpus.per_task));

	/* One GPU may serve a request with a type and one without. */
	return (count && (gpus_count_types(job) > 1)) ? 1 : count;
}

extern node_need_t node_need_read(const job_test_t *test)
{
	job_record_t *job = test->job;
	node_need_t need = {
		.gpus = _gpus(job),
		.node_state = _takes_one_row(job) ? NODE_CR_RESERVED :
						    NODE_CR_ONE_ROW,
	};

	/* Memory by the GPU can replace a default. */
	if (test->request->counts_memory &&
	    (!job->gres_list_req || (job->bit_flags & JOB_MEM_SET))) {
		need.mb = _mb(job->details);
		need.all_memory = !job->details->pn_min_memory;
	}
	if (_takes_only_free_cores(test)) {
		need.cpus = _cpus(job->details);
		need.all_cores = compat_whole_node(job->details->whole_node);
	}
	return need;
}
