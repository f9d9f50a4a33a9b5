/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Hands the fields of libslurm's job and node records to job_spec. */

#include "model/job_request.h"

#include "slurm/node.h"
#include "slurm/site.h"
#include "slurm/tres.h"

static struct job_spec_sharing _sharing(const job_info_t *job,
					const partition_info_t *partition)
{
	bool started = job_has_started(job);

	return (struct job_spec_sharing){
		.bit_flags = job->bitflags,
		.het_job_id = job->het_job_id,
		.core_spec = job->core_spec,
		.whole_node =
			started ? compat_given_whole_nodes(job->job_resrcs) :
				  compat_job_asks_whole_nodes(job),
		.started = started,
		.share_res = (job->shared != JOB_SHARED_NONE),
		.max_share = partition ? partition->max_share : 1,
		.priority_tier = partition ? partition->priority_tier : 0,
	};
}

struct avail_job_sharing job_request_sharing(const job_info_t *job,
					     const partition_info_t *partition)
{
	struct job_spec_sharing sharing = _sharing(job, partition);

	return job_spec_sharing(&sharing);
}

/*
 * The job's pn_min_memory as Slurm shows it to the plugin. The reply may have
 * another partition's default, none if the plugin has cleared it, and a node's
 * memory in a --mem=0 job that waits on a limit. ReqTRES is from before that;
 * for --mem=0 it counts the partition's first node.
 */
static uint64_t _memory(const struct cluster_state *cluster,
			const struct job_request *request,
			const struct job_spec_site *site)
{
	const job_info_t *job = request->job;
	uint64_t mb = tres_count(job->tres_req_str, "mem");
	uint64_t cpus = tres_count(job->tres_req_str, "cpu");
	uint64_t nodes = tres_count(job->tres_req_str, "node");
	uint64_t shown = (job->pn_min_memory == MEM_PER_CPU) &&
					 (job->bitflags & JOB_PER_CPU_CLEARED) ?
				 0 :
				 job->pn_min_memory;

	if (!(job->bitflags & JOB_MEM_SET))
		return (job_has_started(job) && shown) ?
			       shown :
			       job_spec_default_memory(site);
	if (!shown && cpus && (job->bitflags & JOB_PER_CPU_CLEARED))
		return (mb / cpus) | MEM_PER_CPU;
	if (mb && !(shown & MEM_PER_CPU) && (mb != shown * nodes) &&
	    (mb == nodes * cluster_first_node_mb(cluster, request->partition)))
		return 0;
	return shown;
}

/* NumCPUs, NumNodes and NumTasks are not always what was asked for. */
static struct job_spec _job_spec(const struct job_request *request,
				 uint64_t memory)
{
	const job_info_t *job = request->job;
	uint32_t cpus = tres_count(job->tres_req_str, "cpu");
	bool has_tasks = ((job->bitflags & JOB_NTASKS_SET) ||
			  job_spec_given(job->ntasks_per_tres)) &&
			 (job->num_tasks != NO_VAL);

	return (struct job_spec){
		.sharing = _sharing(job, request->partition),
		.gpus = { .per_job = tres_gpus(job->tres_per_job),
			  .per_node = tres_gpus(job->tres_per_node),
			  .per_socket = tres_gpus(job->tres_per_socket),
			  .per_task = tres_gpus(job->tres_per_task),
			  .mem_per_gpu = tres_gpus(job->mem_per_tres),
			  .cpus_per_gpu = tres_gpus(job->cpus_per_tres) },
		.pn_min_memory = memory,
		.orig_pn_min_memory = memory,
		.num_tasks = has_tasks ? job->num_tasks : 0,
		.min_cpus = cpus,
		.min_nodes = request->min_nodes,
		.pn_min_cpus = job_spec_given(job->pn_min_cpus),
		.cpus_per_task = job->cpus_per_task,
		.ntasks_per_node = job->ntasks_per_node,
		.ntasks_per_core = job->ntasks_per_core,
		.ntasks_per_tres = job->ntasks_per_tres,
		.ntasks_per_socket = job->ntasks_per_socket,
		.sockets_per_node = job->sockets_per_node,
		.cores_per_socket = job->cores_per_socket,
		.threads_per_core = job->threads_per_core,
		.orig_cpus_per_task = (job->bitflags & JOB_CPUS_SET) ?
					      job->cpus_per_task :
					      NO_VAL16,
		.overcommit = has_tasks && cpus && (cpus < job->num_tasks),
		.batch_flag = job->batch_flag,
	};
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

/* Slurm does not show a job's command line, but what a job holds can tell. */
static bool _holds_for_tasks_only(const struct cluster_state *cluster,
				  const struct job_request *request)
{
	const job_info_t *job = request->job;
	const node_info_t *node = cluster_node(cluster, *job->node_inx);
	struct avail_share share;

	if (!node || !job->job_resrcs->nhosts)
		return false;
	share = job_request_share(request, node);
	return job->job_resrcs->memory_allocated[0] <
	       avail_min(avail_cons_tres_hold(&request->sizing, &share),
			 share.usable_mb);
}

/* Whether some figure over MaxMemPerCPU would have come to this request. */
static bool _may_be_split(const struct avail_request *sizing)
{
	uint32_t ratio = 2;

	while (sizing->cpus_per_task % ratio)
		ratio++;
	return avail_mul(sizing->mb, ratio) >
	       avail_mul(sizing->max_mb_per_cpu, ratio - 1);
}

/* Slurm keeps no mark of it, but the figures fit only if it added them. */
static bool _has_added_cpus(const struct cluster_state *cluster,
			    const struct job_request *request, uint64_t memory)
{
	const struct avail_request *sizing = &request->sizing;
	uint64_t cpus;

	if (!sizing->max_mb_per_cpu)
		return false;
	if (memory & MEM_PER_CPU)
		return (sizing->unit == AVAIL_PER_CPU) &&
		       (sizing->cpus_per_task > 1) && _may_be_split(sizing);
	cpus = avail_div_up(
		memory ? memory :
			 cluster_first_node_mb(cluster, request->partition),
		sizing->max_mb_per_cpu);
	return (cpus > 1) && (sizing->pn_min_cpus >= cpus) &&
	       (sizing->pn_min_cpus < (2 * cpus));
}

struct job_request job_request_read(const struct cluster_state *cluster,
				    const job_info_t *job,
				    const partition_info_t *partition)
{
	struct job_request request = job_request_read_typed(
		cluster, job, partition, &(job_desc_msg_t){ 0 });

	if (request.sizing.maybe_implied && job_has_started(job) &&
	    _holds_for_tasks_only(cluster, &request))
		request.sizing.maybe_implied = false;
	return request;
}

struct job_request job_request_read_typed(const struct cluster_state *cluster,
					  const job_info_t *job,
					  const partition_info_t *partition,
					  const job_desc_msg_t *typed)
{
	struct job_spec_site site = site_read(cluster->config, partition);
	struct job_request request = {
		.job = job,
		.partition = partition,
		.in_force = cluster_policy(cluster, partition),
		.min_nodes = MAX(tres_count(job->tres_req_str, "node"), 1),
	};
	struct job_spec spec =
		_job_spec(&request, _memory(cluster, &request, &site));

	if (job_spec_given(typed->cpus_per_task))
		spec.orig_cpus_per_task = typed->cpus_per_task;
	spec.task_dist = typed->task_dist;
	spec.plane_size = typed->plane_size;
	spec.submit_line = typed->submit_line ? typed->submit_line :
						compat_submit_line(job);
	spec.from_sibling =
		job->fed_origin_str &&
		xstrcmp(job->fed_origin_str, cluster->config->cluster_name);
	request.sizing = job_spec_request(&spec, &site);
	request.tasks = request.sizing.overcommit ? 1 : request.sizing.tasks;
	request.has_added_cpus =
		_has_added_cpus(cluster, &request, spec.pn_min_memory);
	_read_node_range(&request);
	return request;
}

struct job_request job_request_under(const struct job_request *request,
				     enum avail_policy policy)
{
	struct job_request under = *request;

	under.sizing.policy = policy;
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
	return job_spec_usable_cpus(&request->sizing, cpus,
				    _cpus_per_core(node));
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
	return job_request_share_after_loss(request, node, 0);
}

struct avail_share
job_request_share_after_loss(const struct job_request *request,
			     const node_info_t *node, uint64_t lost_mb)
{
	static const struct gres any_gpu = { .name = "gpu" };
	struct job_spec_node spec = {
		.real_memory = node->real_memory,
		.mem_spec_limit = node->mem_spec_limit,
		.lost_mb = lost_mb,
		.gpus = _matching_gpus(request->job, node),
		.all_gpus = gres_count(node->gres, &any_gpu),
		.tot_cores = _cores(node),
		.tot_sockets = node->sockets,
		.cpus = node->cpus,
		.cpus_efctv = node->cpus_efctv,
		.tpc = _cpus_per_core(node),
	};

	return job_spec_share(&request->sizing, &spec);
}

uint64_t job_request_cpus(const struct job_request *request,
			  const node_info_t *node, uint32_t tasks,
			  uint64_t gpus)
{
	const struct avail_request *sizing = &request->sizing;
	uint64_t cpus = avail_mul(tasks, sizing->cpus_per_task);
	uint32_t core =
		job_request_usable_cpus(request, node, _cpus_per_core(node));

	cpus = avail_max(cpus, sizing->pn_min_cpus);
	cpus = avail_max(cpus, avail_mul(gpus, sizing->cpus_per_gpu));
	if (request->sizing.whole_cores && (cpus % core))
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

	if (!sizing->mb && (sizing->unit == AVAIL_PER_NODE))
		return xstrdup(
			sizing->site_default ?
				"all of a node's memory (no default is set)" :
				"all of a node's memory (--mem=0)");
	return xstrdup_printf("%" PRIu64 " MB per %s%s", sizing->mb,
			      avail_unit_name(sizing->unit),
			      sizing->site_default ? " (the default)" : "");
}
