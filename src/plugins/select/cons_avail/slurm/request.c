/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's job and node records, in the terms of the sizing rules. */

#include "avail_layout.h"
#include "slurm/gpus.h"
#include "slurm/nodes.h"
#include "slurm/request.h"
#include "slurm/settings.h"

extern bool request_counts_memory(const job_record_t *job)
{
	uint16_t cluster = slurm_conf.select_type_param;
	uint16_t own = job->part_ptr->cr_type;

	return ((own && (cluster & (CR_SOCKET | CR_CORE))) ? own : cluster) &
	       CR_MEMORY;
}

static bool _has_core_spec(const job_record_t *job)
{
	return (job->details->core_spec != NO_VAL16) &&
	       (slurm_conf.conf_flags & CONF_FLAG_ASRU);
}

extern bool request_whole_node(const job_record_t *job)
{
	if (!job->part_ptr->max_share || _has_core_spec(job))
		return true;
	/* Backfill pretends, for a job that needs a node to be rebooted. */
	return compat_whole_node(job->details->whole_node) &&
	       !(job->bit_flags & BF_WHOLE_NODE_TEST);
}

/* Not by pn_min_memory, which acct_limits_correct_guess() may have set. */
static bool _wants_all_memory(const job_record_t *job)
{
	if (job->bit_flags & JOB_MEM_SET)
		return !job->details->orig_pn_min_memory;
	return !job->part_ptr->def_mem_per_cpu && !slurm_conf.def_mem_per_cpu;
}

static void _read_memory(const job_record_t *job, struct avail_request *request)
{
	uint64_t memory =
		_wants_all_memory(job) ? 0 : job->details->pn_min_memory;
	uint64_t limit = job->part_ptr->max_mem_per_cpu ?
				 job->part_ptr->max_mem_per_cpu :
				 slurm_conf.max_mem_per_cpu;

	request->mb = memory & ~MEM_PER_CPU;
	request->unit = (memory & MEM_PER_CPU) ? AVAIL_PER_CPU : AVAIL_PER_NODE;
	request->site_default = !(job->bit_flags & JOB_MEM_SET);

	if (limit & MEM_PER_CPU)
		request->max_mb_per_cpu = limit & ~MEM_PER_CPU;
	else
		request->max_mb_per_node = limit;
}

/*
 * To meet a constraint such as [a*2&b], Slurm first asks about each part, with
 * that part's count for min_nodes and min_cpus. It then requires those nodes.
 */
static bool _asks_about_a_part(const job_record_t *job)
{
	return job->details->min_cpus < job->details->orig_min_cpus;
}

static void _read_tasks(const job_record_t *job, struct avail_request *request)
{
	const job_details_t *details = job->details;
	uint32_t per_node = request_given(details->ntasks_per_node);
	uint32_t per_task = MAX(request_given(details->cpus_per_task), 1);
	uint32_t total = compat_task_total_given(job) ? details->num_tasks : 0;

	request->cpus_per_task = per_task;
	request->overcommit = details->overcommit;
	request->tasks_given = total || per_node;

	request->tasks = MAX(details->min_cpus / per_task, 1);
	/* With --ntasks-per-gpu, num_tasks can fall short of -n. */
	if (total && !_asks_about_a_part(job))
		request->tasks = request_given(details->ntasks_per_tres) ?
					 MAX(request->tasks, total) :
					 total;

	/* Beside a total that cannot fill each node, this is only a maximum. */
	if (per_node &&
	    (!total || (!(total % per_node) &&
			((total / per_node) >= details->min_nodes))))
		request->tasks_per_node = per_node;
	if (BATCH_ANNOUNCES_MOST_PER_NODE && job->batch_flag)
		request->tasks_per_node = per_node;

	/* Slurm raises this to cover the tasks; only --mincpus goes beyond. */
	if (details->pn_min_cpus > (MAX(per_node, 1) * per_task))
		request->min_cpus_per_node = details->pn_min_cpus;
}

extern bool request_lists_tasks(const job_record_t *job)
{
	return ((job->details->task_dist & SLURM_DIST_STATE_BASE) ==
		SLURM_DIST_ARBITRARY) &&
	       job->details->req_nodes && job->details->req_node_bitmap;
}

/*
 * Some releases drop the repeats from an arbitrary distribution's list. Any
 * node may then get all the spare tasks, and is sized for that where it can be.
 */
static void _read_lost_list(const job_record_t *job,
			    struct avail_request *request)
{
	__auto_type hosts = hostlist_create(job->details->req_nodes);
	uint32_t listed = hosts ? hostlist_count(hosts) : 0;

	FREE_NULL_HOSTLIST(hosts);
	if (listed && (listed < request->tasks)) {
		request->tasks_per_node = request->tasks - listed + 1;
		request->overcommit = true;
	}
}

static void _read_strides(const job_record_t *job,
			  struct avail_request *request)
{
	const job_details_t *details = job->details;
	uint32_t dist = details->task_dist;
	uint32_t block = (slurm_conf.select_type_param & CR_PACK_NODES) ?
				 AVAIL_STRIDE_PACK :
				 AVAIL_STRIDE_EVEN;
	uint32_t own = block;

	if ((dist & SLURM_DIST_STATE_BASE) == SLURM_DIST_PLANE)
		own = details->mc_ptr ?
			      request_given(details->mc_ptr->plane_size) :
			      0;
	else if (((dist & SLURM_DIST_NODEMASK) == SLURM_DIST_NODECYCLIC) ||
		 (dist & SLURM_DIST_NO_PACK_NODES))
		own = AVAIL_STRIDE_EVEN;
	else if (dist & SLURM_DIST_PACK_NODES)
		own = AVAIL_STRIDE_PACK;

	request->launched_stride = own;
	request->announced_stride =
		(BATCH_ANNOUNCES_BLOCK_LAYOUT && job->batch_flag) ? block : own;
}

/* The most tasks that any node of the partition has CPUs and memory for. */
static uint64_t _most_task_slots(job_record_t *job,
				 const struct avail_request *request)
{
	uint64_t cpus = 0;

	for_each_node(index, job->part_ptr->node_bitmap) {
		struct avail_share node =
			request_read_node(job, node_record_table_ptr[index]);

		cpus = MAX(cpus, MIN(node.cpus, node.usable_mb / request->mb));
	}
	return cpus / request->cpus_per_task;
}

/* A part has to take the tasks that the job's other nodes never could. */
static void _read_part(job_record_t *job, struct avail_request *request)
{
	const job_details_t *details = job->details;
	uint64_t elsewhere;

	if (!request->whole_node || !request->mb ||
	    (request->unit != AVAIL_PER_CPU) || request->overcommit ||
	    !compat_task_total_given(job) || !details->max_nodes)
		return;
	elsewhere = avail_mul(avail_sub(details->max_nodes, details->min_nodes),
			      _most_task_slots(job, request));
	request->tasks = avail_max(request->tasks,
				   avail_sub(details->num_tasks, elsewhere));
}

extern struct avail_request request_read(job_record_t *job)
{
	struct avail_request request = {
		.policy = settings.policy,
		.whole_node = request_whole_node(job),
	};

	_read_memory(job, &request);
	_read_tasks(job, &request);
	_read_strides(job, &request);
	if (request_lists_tasks(job))
		_read_lost_list(job, &request);
	gpus_read_request(job, &request);
	if (_asks_about_a_part(job))
		_read_part(job, &request);
	return request;
}

static uint32_t _cpus(const job_record_t *job, const node_record_t *node)
{
	const multi_core_data_t *cores = job->details->mc_ptr;
	uint32_t threads = cores ? request_given(cores->threads_per_core) : 0;
	uint32_t spec = job->details->core_spec;
	uint32_t cpus = node->cpus_efctv;

	if (_has_core_spec(job))
		cpus = avail_sub(node->cpus,
				 (spec & CORE_SPEC_THREAD) ?
					 (spec & ~CORE_SPEC_THREAD) :
					 (spec * node->tpc));
	if (threads && (threads < node->tpc))
		cpus = cpus / node->tpc * threads;
	return cpus;
}

static uint32_t _max_tasks(const job_record_t *job, const node_record_t *node)
{
	const multi_core_data_t *cores = job->details->mc_ptr;
	uint32_t limits[] = {
		request_given(job->details->ntasks_per_node),
		cores ? (request_given(cores->ntasks_per_core) *
			 node->tot_cores) :
			0,
	};

	return (limits[0] && limits[1]) ? MIN(limits[0], limits[1]) :
					  MAX(limits[0], limits[1]);
}

extern struct avail_share request_read_node(job_record_t *job,
					    node_record_t *node)
{
	struct avail_share share = {
		.usable_mb = node_usable_mb(node),
		.room_mb = node_usable_mb(node),
		.cpus = _cpus(job, node),
		.max_tasks = _max_tasks(job, node),
	};

	gpus_read_node(job, node, &share);
	return share;
}
