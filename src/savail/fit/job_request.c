/* SPDX-License-Identifier: GPL-2.0-or-later */
/* libslurm's job and node records, in the terms of the sizing rules. */

#include "fit/job_request.h"

#include "avail_layout.h"
#include "slurm/node.h"
#include "slurm/tres.h"

/* Slurm has three ways of saying "not given". */
static uint32_t _given(uint16_t value)
{
	return (value >= NO_VAL16) ? 0 : value;
}

bool job_has_started(const job_info_t *job)
{
	const job_resources_t *resources = job->job_resrcs;

	return (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) && resources &&
	       resources->cpus && resources->memory_allocated;
}

static bool _whole_node(const job_info_t *job,
			const partition_info_t *partition)
{
	if (compat_job_asks_whole_nodes(job) || (job->core_spec != NO_VAL16))
		return true;
	if (job_has_started(job))
		return compat_given_whole_nodes(job->job_resrcs);
	return partition && !partition->max_share;
}

struct avail_job_sharing job_request_sharing(const job_info_t *job,
					     const partition_info_t *partition)
{
	uint16_t shares = partition ? partition->max_share : 1;

	return (struct avail_job_sharing){
		.exclusive = avail_is_exclusive(
			_whole_node(job, partition),
			(shares & SHARED_FORCE) ? (shares & ~SHARED_FORCE) : 0),
		.heterogeneous = job->het_job_id,
		.tier = partition ? partition->priority_tier : 0,
	};
}

static uint64_t _first_node_mb(const struct cluster_state *cluster,
			       const partition_info_t *partition)
{
	const int32_t *ranges = partition->node_inx;
	const node_info_t *node =
		ranges ? cluster_node(cluster, *ranges) : NULL;

	return node ? node_usable_mb(node) : 0;
}

/*
 * The job's own figure, with MEM_PER_CPU. The plugin clears it in a capped job
 * that runs, and may leave one in a --mem=0 job that waits on a limit. ReqTRES
 * is from before that; for --mem=0 it counts the partition's first node.
 */
static uint64_t _own_memory(const struct cluster_state *cluster,
			    const struct job_request *request)
{
	const job_info_t *job = request->job;
	uint64_t mb = tres_count(job->tres_req_str, "mem");
	uint64_t cpus = tres_count(job->tres_req_str, "cpu");
	uint64_t nodes = tres_count(job->tres_req_str, "node");
	uint64_t shown = job->pn_min_memory;
	bool like_all =
		(mb == nodes * _first_node_mb(cluster, request->partition));

	if (!mb || !cpus || (shown & MEM_PER_CPU))
		return shown;
	if (shown)
		return (like_all && (mb != shown * nodes)) ? 0 : shown;
	if (like_all || (mb % cpus) || !request->sizing.whole_node ||
	    !job_has_started(job))
		return 0;
	return (mb / cpus) | MEM_PER_CPU;
}

static uint64_t _default_memory(const struct cluster_state *cluster,
				const struct job_request *request)
{
	uint64_t own = request->partition->def_mem_per_cpu;

	/* The default may have changed since the job started. */
	if (job_has_started(request->job) && request->job->pn_min_memory)
		return request->job->pn_min_memory;
	return (own & ~MEM_PER_CPU) ? own : cluster->config->def_mem_per_cpu;
}

static void _read_memory(const struct cluster_state *cluster,
			 struct job_request *request)
{
	struct avail_request *sizing = &request->sizing;
	uint64_t limit = request->partition->max_mem_per_cpu ?
				 request->partition->max_mem_per_cpu :
				 cluster->config->max_mem_per_cpu;
	uint64_t memory;

	sizing->site_default = !(request->job->bitflags & JOB_MEM_SET);
	memory = sizing->site_default ? _default_memory(cluster, request) :
					_own_memory(cluster, request);
	sizing->mb = memory & ~MEM_PER_CPU;
	sizing->unit = (memory & MEM_PER_CPU) ? AVAIL_PER_CPU : AVAIL_PER_NODE;

	if (limit & MEM_PER_CPU)
		sizing->max_mb_per_cpu = limit & ~MEM_PER_CPU;
	else
		sizing->max_mb_per_node = limit;
}

/* NumCPUs, NumNodes and NumTasks are not always what was asked for. */
static void _read_tasks(struct job_request *request)
{
	const job_info_t *job = request->job;
	struct avail_request *sizing = &request->sizing;
	uint32_t per_node = _given(job->ntasks_per_node);
	uint32_t per_task = MAX(_given(job->cpus_per_task), 1);
	uint32_t cpus = tres_count(job->tres_req_str, "cpu");
	uint32_t total = 0;

	if (((job->bitflags & JOB_NTASKS_SET) ||
	     _given(job->ntasks_per_tres)) &&
	    (job->num_tasks != NO_VAL))
		total = job->num_tasks;
	request->min_nodes = MAX(tres_count(job->tres_req_str, "node"), 1);

	sizing->cpus_per_task = per_task;
	sizing->tasks_given = total || per_node;
	sizing->tasks = total ? total : MAX(cpus / per_task, 1);
	sizing->overcommit = cpus && (cpus < total);
	request->tasks = sizing->overcommit ? 1 : sizing->tasks;

	/* Beside a total that cannot fill each node, this is only a maximum. */
	if (per_node &&
	    (!total || (!(total % per_node) &&
			((total / per_node) >= request->min_nodes))))
		sizing->tasks_per_node = per_node;
	if (BATCH_ANNOUNCES_MOST_PER_NODE && job->batch_flag)
		sizing->tasks_per_node = per_node;

	if (_given(job->pn_min_cpus) > (MAX(per_node, 1) * per_task))
		sizing->min_cpus_per_node = job->pn_min_cpus;
}

static int _is_default_of_type(void *x, void *type)
{
	return ((job_defaults_t *) x)->type == *(uint16_t *) type;
}

/* DefMemPerGPU or DefCpuPerGPU: the partition's, else the cluster's, else 0. */
static uint64_t _gpu_default(const struct cluster_state *cluster,
			     const struct job_request *request, uint16_t type)
{
	__auto_type own = request->partition->job_defaults_list;
	__auto_type all = cluster->config->job_defaults_list;
	const job_defaults_t *found =
		own ? list_find_first(own, _is_default_of_type, &type) : NULL;

	if (!found && all)
		found = list_find_first(all, _is_default_of_type, &type);
	return found ? found->value : 0;
}

static void _read_gpus(const struct cluster_state *cluster,
		       struct job_request *request)
{
	const job_info_t *job = request->job;
	struct avail_request *sizing = &request->sizing;
	uint64_t own_mb = tres_gpus(job->mem_per_tres), mb;

	sizing->gpus_per_node =
		avail_max(tres_gpus(job->tres_per_node),
			  avail_mul(tres_gpus(job->tres_per_socket),
				    MAX(_given(job->sockets_per_node), 1)));
	sizing->gpus_per_task = tres_gpus(job->tres_per_task);
	sizing->gpus_per_job = tres_gpus(job->tres_per_job);
	if (!sizing->gpus_per_node && !sizing->gpus_per_task &&
	    !sizing->gpus_per_job)
		return;

	sizing->cpus_per_gpu = tres_gpus(job->cpus_per_tres);
	if (!sizing->cpus_per_gpu && !(job->bitflags & JOB_CPUS_SET))
		sizing->cpus_per_gpu =
			_gpu_default(cluster, request, JOB_DEF_CPU_PER_GPU);

	mb = own_mb ? own_mb :
		      _gpu_default(cluster, request, JOB_DEF_MEM_PER_GPU);
	if (mb && sizing->site_default) {
		sizing->mb = mb;
		sizing->unit = AVAIL_PER_GPU;
		sizing->site_default = !own_mb;
	}
}

static void _read_node_range(struct job_request *request)
{
	const struct avail_request *sizing = &request->sizing;
	uint32_t shown = request->job->max_nodes;
	uint64_t useful = request->tasks;

	if (sizing->tasks_per_node) {
		useful = (useful - 1) / sizing->tasks_per_node + 1;
		request->min_nodes = MAX(request->min_nodes, useful);
	} else if (!sizing->tasks_given) {
		useful = avail_max(useful, sizing->gpus_per_job);
	}
	useful = avail_min(useful, request->partition->max_nodes);
	useful = avail_max(useful, request->min_nodes);

	request->max_nodes = shown ? avail_min(shown, useful) : useful;
	request->max_nodes_at_most = request->max_nodes;
	if (REPORTS_ESTIMATE_AS_MAX_NODES && (shown == request->job->num_nodes))
		request->max_nodes_at_most = useful;
}

struct job_request job_request_read(const struct cluster_state *cluster,
				    const job_info_t *job,
				    const partition_info_t *partition)
{
	uint16_t all = cluster->config->select_type_param;
	uint16_t consumed =
		(partition->cr_type && (all & (CR_SOCKET | CR_CORE))) ?
			partition->cr_type :
			all;
	uint32_t stride =
		(all & CR_PACK_NODES) ? AVAIL_STRIDE_PACK : AVAIL_STRIDE_EVEN;
	struct job_request request = {
		.job = job,
		.partition = partition,
		.counts_memory = consumed & CR_MEMORY,
		.whole_cores = consumed & (CR_SOCKET | CR_CORE),
		.sizing = { .whole_node = _whole_node(job, partition),
			    .announced_stride = stride,
			    .launched_stride = stride },
	};

	_read_memory(cluster, &request);
	_read_tasks(&request);
	_read_gpus(cluster, &request);
	_read_node_range(&request);
	return request;
}

/*
 * cons_tres multiplies by all CPUs or GPUs, as the plugin does for a default.
 * But it has no cap, and holds --mem=0 to no limit.
 */
struct job_request job_request_under(const struct job_request *request,
				     enum avail_policy policy)
{
	struct job_request under = *request;

	if (policy != AVAIL_POLICY_CONS_TRES) {
		under.sizing.policy = policy;
		return under;
	}
	under.uncapped = under.sizing.mb;
	under.sizing.policy = AVAIL_POLICY_CAPPED;
	under.sizing.site_default = true;
	under.sizing.max_mb_per_node = 0;
	under.sizing.max_mb_per_cpu = 0;
	return under;
}

static uint32_t _cores(const node_info_t *node)
{
	return MAX((uint32_t) node->sockets * node->cores, 1);
}

/* A node may be configured with one CPU for each core, whatever its threads. */
static uint32_t _cpus_per_core(const node_info_t *node)
{
	return MAX(node->cpus / _cores(node), 1);
}

uint32_t job_request_usable_cpus(const struct job_request *request,
				 const node_info_t *node, uint32_t cpus)
{
	uint32_t threads = _given(request->job->threads_per_core);

	if (threads && (threads < _cpus_per_core(node)))
		return cpus / _cpus_per_core(node) * threads;
	return cpus;
}

static uint64_t _matching_gpus(const job_info_t *job, const node_info_t *node)
{
	const char *lists[] = { job->tres_per_node, job->tres_per_socket,
				job->tres_per_task, job->tres_per_job };
	uint64_t count = 0;
	struct gres gres;

	/* Each list that names GPUs names the same types. */
	for (size_t i = 0; !count && (i < ARRAY_SIZE(lists)); i++)
		while (tres_next_gres(&lists[i], &gres))
			if (gres_is_gpu(&gres))
				count += gres_count(node->gres, &gres);
	return count;
}

struct avail_share job_request_share(const struct job_request *request,
				     const node_info_t *node)
{
	static const struct gres any_gpu = { .name = "gpu" };
	const job_info_t *job = request->job;
	uint32_t per_node = _given(job->ntasks_per_node);
	uint32_t by_cores = _given(job->ntasks_per_core) * _cores(node);
	uint32_t cpus = node->cpus_efctv, spec = job->core_spec;
	struct avail_share share = {
		.usable_mb =
			request->uncapped ? UINT64_MAX : node_usable_mb(node),
		.room_mb = node_usable_mb(node),
		.all_gpus = gres_count(node->gres, &any_gpu),
		.max_tasks = (per_node && by_cores) ? MIN(per_node, by_cores) :
						      MAX(per_node, by_cores),
	};

	if (spec != NO_VAL16)
		cpus = avail_sub(node->cpus,
				 (spec & CORE_SPEC_THREAD) ?
					 (spec & ~CORE_SPEC_THREAD) :
					 (spec * _cpus_per_core(node)));
	share.cpus = job_request_usable_cpus(request, node, cpus);
	share.gpus = avail_min(_matching_gpus(job, node), share.all_gpus);
	return share;
}

uint64_t job_request_cpus(const struct job_request *request,
			  const node_info_t *node, uint32_t tasks,
			  uint64_t gpus)
{
	const struct avail_request *sizing = &request->sizing;
	uint64_t cpus = avail_mul(tasks, sizing->cpus_per_task);
	uint32_t core =
		job_request_usable_cpus(request, node, _cpus_per_core(node));

	cpus = avail_max(cpus, sizing->min_cpus_per_node);
	cpus = avail_max(cpus, avail_mul(gpus, sizing->cpus_per_gpu));
	if (request->whole_cores && (cpus % core))
		cpus = avail_add(cpus, core - (cpus % core));
	return cpus;
}

uint32_t job_request_task_slots(const struct job_request *request,
				const struct avail_share *share)
{
	uint64_t tasks = avail_min(
		share->cpus / request->sizing.cpus_per_task,
		avail_div(share->gpus, request->sizing.gpus_per_task));

	return share->max_tasks ? avail_min(tasks, share->max_tasks) : tasks;
}

char *job_request_describe(const struct job_request *request)
{
	const struct avail_request *sizing = &request->sizing;

	if (!sizing->mb)
		return xstrdup(
			sizing->site_default ?
				"all of a node's memory (no default is set)" :
				"all of a node's memory (--mem=0)");
	return xstrdup_printf("%" PRIu64 " MB per %s%s", sizing->mb,
			      avail_unit_name(sizing->unit),
			      sizing->site_default ? " (the default)" : "");
}
