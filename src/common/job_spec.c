/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The one reading of Slurm's fields, in the terms of the rules. */

#include "avail_layout.h"
#include "avail_math.h"
#include "avail_max_mem.h"
#include "job_spec.h"
#include "typed_options.h"

bool job_spec_has_own_cr_type(const struct job_spec_site *site)
{
	return site->partition.cr_type &&
	       (site->cluster.cr_type & (RAW_CR_SOCKET | RAW_CR_CORE));
}

static uint16_t _cr_type(const struct job_spec_site *site)
{
	return job_spec_has_own_cr_type(site) ? site->partition.cr_type :
						site->cluster.cr_type;
}

bool job_spec_counts_memory(const struct job_spec_site *site)
{
	return _cr_type(site) & RAW_CR_MEMORY;
}

uint64_t job_spec_default_memory(const struct job_spec_site *site)
{
	uint64_t own = site->partition.def_mem_per_cpu;

	if ((own == RAW_MEM_PER_CPU) &&
	    release_ignores_zero_per_cpu(site->release))
		own = 0;
	return own ? own : site->cluster.def_mem_per_cpu;
}

uint64_t job_spec_memory_limit(const struct job_spec_site *site)
{
	uint64_t own = site->partition.max_mem_per_cpu;

	return own ? own : site->cluster.max_mem_per_cpu;
}

uint64_t job_spec_max_mem_per_node(const struct job_spec_site *site)
{
	uint64_t limit = job_spec_memory_limit(site);

	if ((limit & RAW_MEM_PER_CPU) || !job_spec_counts_memory(site))
		return 0;
	return limit;
}

bool job_spec_max_mem_taken_over(const struct job_spec_site *site)
{
	return release_checks_by_max_cpu_cnt(site->release) &&
	       job_spec_max_mem_per_node(site);
}

void job_spec_set_gpu_default(struct job_spec_settings *settings, uint16_t type,
			      uint64_t value)
{
	struct job_spec_default entry = { .is_set = true, .value = value };

	if (type == RAW_JOB_DEF_MEM_PER_GPU)
		settings->def_mem_per_gpu = entry;
	else if (type == RAW_JOB_DEF_CPU_PER_GPU)
		settings->def_cpu_per_gpu = entry;
}

/* A partition's zero overrides the cluster's figure. */
static uint64_t _gpu_default(struct job_spec_default partition,
			     struct job_spec_default cluster)
{
	return partition.is_set ? partition.value : cluster.value;
}

uint64_t job_spec_default_mem_per_gpu(const struct job_spec_site *site)
{
	return _gpu_default(site->partition.def_mem_per_gpu,
			    site->cluster.def_mem_per_gpu);
}

bool job_spec_whole_node(const struct job_spec_sharing *job)
{
	if (job->started)
		return job->whole_node;
	if (!job->max_share || (job->core_spec != RAW_NO_VAL16))
		return true;
	/* Backfill pretends, for a job that needs a node to be rebooted. */
	return job->whole_node && !(job->bit_flags & RAW_BF_WHOLE_NODE_TEST);
}

/* A started job keeps its terms, whatever becomes of its partition. */
static bool _is_exclusive(const struct job_spec_sharing *job)
{
	bool forced = job->max_share & RAW_SHARED_FORCE;

	if (job->started)
		return job->whole_node && !job->share_res;
	return avail_is_exclusive(
		job_spec_whole_node(job),
		forced ? (job->max_share & ~RAW_SHARED_FORCE) : 0);
}

struct avail_job_sharing job_spec_sharing(const struct job_spec_sharing *job)
{
	return (struct avail_job_sharing){
		.exclusive = _is_exclusive(job),
		.heterogeneous = job->het_job_id,
		.tier = job->priority_tier,
	};
}

enum avail_preemption job_spec_preemption(uint16_t victim_mode,
					  uint16_t cluster_mode)
{
	if (victim_mode & (RAW_PREEMPT_MODE_CANCEL | RAW_PREEMPT_MODE_REQUEUE))
		return AVAIL_PREEMPT_REMOVE;
	if ((victim_mode & RAW_PREEMPT_MODE_SUSPEND) &&
	    (cluster_mode & RAW_PREEMPT_MODE_GANG))
		return AVAIL_PREEMPT_SUSPEND;
	return AVAIL_PREEMPT_NONE;
}

bool job_spec_occupies(bool suspended, uint32_t priority, uint16_t cluster_mode)
{
	/* One that an administrator suspended has no priority. */
	return !suspended ||
	       (priority && (cluster_mode & RAW_PREEMPT_MODE_GANG));
}

static void _read_memory(const struct job_spec *job,
			 const struct job_spec_site *site,
			 struct avail_request *request)
{
	bool own = job->sharing.bit_flags & RAW_JOB_MEM_SET;
	uint64_t limit = job_spec_memory_limit(site);
	uint64_t memory = job->pn_min_memory;

	/*
	 * The plugin may have given a pending --mem=0 job a figure, for Slurm
	 * to check its limits by. Ignore that.
	 */
	if (!(own ? job->orig_pn_min_memory : job_spec_default_memory(site)) &&
	    (own || !job->sharing.started))
		memory = 0;

	request->mb = memory & ~RAW_MEM_PER_CPU;
	request->unit =
		(memory & RAW_MEM_PER_CPU) ? AVAIL_PER_CPU : AVAIL_PER_NODE;
	request->site_default = !own;

	if (limit & RAW_MEM_PER_CPU)
		request->max_mb_per_cpu = limit & ~RAW_MEM_PER_CPU;
	else
		request->max_mb_per_node = limit;

	/* Slurm checks the default even if memory by the GPU overrides it. */
	if (!own)
		memory = job_spec_default_memory(site);
	if (request->whole_node && (memory & RAW_MEM_PER_CPU) &&
	    job_spec_max_mem_taken_over(site))
		request->checked_mb_per_cpu = memory & ~RAW_MEM_PER_CPU;
}

uint32_t job_spec_task_total(const struct job_spec *job, uint32_t release)
{
	if (release_fills_in_num_tasks(release) &&
	    !(job->sharing.bit_flags & RAW_JOB_NTASKS_SET) &&
	    !job_spec_given(job->ntasks_per_tres))
		return 0;
	return (job->num_tasks == RAW_NO_VAL) ? 0 : job->num_tasks;
}

static void _read_tasks(const struct job_spec *job, uint32_t release,
			struct avail_request *request)
{
	uint32_t per_node = job_spec_given(job->ntasks_per_node);
	uint32_t per_task = avail_max(job_spec_given(job->cpus_per_task), 1);
	uint32_t total = job_spec_task_total(job, release);
	uint32_t by_cpus = avail_max(job->min_cpus / per_task, 1);

	request->cpus_per_task = per_task;
	request->overcommit = job->overcommit;
	request->tasks_given = total || per_node;
	request->task_total = total;

	request->srun_lacks_cpus_per_task =
		(per_task > 1) && ((per_task != job->orig_cpus_per_task) ||
				   !release_passes_on_cpus_per_task(release));

	/*
	 * If -n is too small to fill each node, --ntasks-per-node is a maximum.
	 */
	request->max_tasks_per_node = per_node;
	if (per_node &&
	    (!total ||
	     (!(total % per_node) && ((total / per_node) >= job->min_nodes)) ||
	     release_announces_most_per_node(release, job->batch_flag)))
		request->tasks_per_node = per_node;

	request->pn_min_cpus = job->pn_min_cpus;
	/* Slurm raises this to cover the tasks; only --mincpus goes beyond. */
	if (job->pn_min_cpus > (avail_max(per_node, 1) * per_task))
		request->min_cpus_per_node = job->pn_min_cpus;

	/*
	 * srun can start more tasks than num_tasks says: with --ntasks-per-gpu,
	 * and after "scontrol update". Go by the job's CPUs then, unless
	 * another option explains them.
	 */
	request->tasks = total;
	if (!total || job_spec_given(job->ntasks_per_tres) ||
	    (!job->overcommit && !request->min_cpus_per_node &&
	     !request->cpus_per_gpu))
		request->tasks = avail_max(by_cpus, total);
	/* An update of the tasks adds no GPUs, so those bound the tasks. */
	if (request->gpus_per_job && request->gpus_per_task)
		request->tasks =
			avail_min(request->tasks,
				  avail_max(request->gpus_per_job /
						    request->gpus_per_task,
					    1));
}

/*
 * Whether cons_tres's dist_tasks() takes each next core from the next socket.
 */
static bool _deals_cores_to_sockets(const struct job_spec *job,
				    const struct job_spec_site *site)
{
	uint32_t by_socket = job->task_dist & RAW_SLURM_DIST_SOCKMASK &
			     ~RAW_SLURM_DIST_UNKNOWN;

	if (job_spec_given(job->ntasks_per_socket) ||
	    job_spec_given(job->sockets_per_node))
		return true;
	if ((job->task_dist & RAW_SLURM_DIST_STATE_BASE) ==
	    RAW_SLURM_DIST_PLANE)
		return false;
	if (by_socket)
		return by_socket != RAW_SLURM_DIST_SOCKBLOCK;
	return !(site->cluster.cr_type & RAW_CR_CORE_DEFAULT_DIST_BLOCK);
}

static void _read_cores(const struct job_spec *job,
			const struct job_spec_site *site,
			struct avail_request *request)
{
	uint16_t spec = job->sharing.core_spec;

	request->whole_cores = _cr_type(site) & (RAW_CR_SOCKET | RAW_CR_CORE);
	request->whole_sockets = _cr_type(site) & RAW_CR_SOCKET;
	request->deals_cores_to_sockets = _deals_cores_to_sockets(job, site);
	request->threads_per_core = job_spec_given(job->threads_per_core);
	request->max_tasks_per_core = job_spec_given(job->ntasks_per_core);
	request->has_core_spec = (spec != RAW_NO_VAL16);
	if (request->has_core_spec && (spec & RAW_CORE_SPEC_THREAD))
		request->spec_threads = spec & ~RAW_CORE_SPEC_THREAD;
	else if (request->has_core_spec)
		request->spec_cores = spec;
}

static void _read_strides(const struct job_spec *job,
			  const struct job_spec_site *site,
			  struct avail_request *request)
{
	uint32_t dist = job->task_dist;
	uint32_t block = (site->cluster.cr_type & RAW_CR_PACK_NODES) ?
				 AVAIL_STRIDE_PACK :
				 AVAIL_STRIDE_EVEN;
	uint32_t own = block;

	if ((dist & RAW_SLURM_DIST_STATE_BASE) == RAW_SLURM_DIST_PLANE)
		own = job_spec_given(job->plane_size);
	else if (((dist & RAW_SLURM_DIST_NODEMASK) ==
		  RAW_SLURM_DIST_NODECYCLIC) ||
		 (dist & RAW_SLURM_DIST_NO_PACK_NODES))
		own = AVAIL_STRIDE_EVEN;
	else if (dist & RAW_SLURM_DIST_PACK_NODES)
		own = AVAIL_STRIDE_PACK;

	request->launched_stride = own;
	request->srun_packs_by_gpus =
		(own == AVAIL_STRIDE_PACK) && job->gpus.per_job &&
		!job->gpus.per_node && !job->gpus.per_task &&
		release_narrows_steps_by_gpus(site->release);
	request->announced_stride =
		(job->batch_flag &&
		 release_announces_block_layout(site->release)) ?
			block :
			own;
}

static void _read_gpus(const struct job_spec *job,
		       const struct job_spec_site *site,
		       struct avail_request *request)
{
	const struct job_spec_gpus *gpus = &job->gpus;
	uint64_t sockets = avail_max(job_spec_given(job->sockets_per_node), 1);
	uint64_t mb = gpus->mem_per_gpu;

	if (!gpus->per_job && !gpus->per_node && !gpus->per_socket &&
	    !gpus->per_task)
		return;

	request->gpus_per_node =
		avail_max(gpus->per_node, avail_mul(gpus->per_socket, sockets));
	request->gpus_per_task = gpus->per_task;
	request->gpus_per_job = gpus->per_job;
	request->binds_gpus = job->sharing.bit_flags & RAW_GRES_ENFORCE_BIND;

	request->cpus_per_gpu = gpus->cpus_per_gpu;
	if (!gpus->cpus_per_gpu && (job->orig_cpus_per_task == RAW_NO_VAL16))
		request->cpus_per_gpu =
			_gpu_default(site->partition.def_cpu_per_gpu,
				     site->cluster.def_cpu_per_gpu);

	/*
	 * With --gpus-per-socket, cons_tres checks the CPUs of a default before
	 * it looks at memory, and then gives as many as the memory allows.
	 */
	request->can_lack_gpu_cpus =
		gpus->per_socket && !gpus->per_node && !gpus->cpus_per_gpu;

	if (!mb)
		mb = job_spec_default_mem_per_gpu(site);
	if (!request->site_default) {
		request->replaced_mb_per_gpu = mb;
	} else if (mb) {
		request->mb = mb;
		request->unit = AVAIL_PER_GPU;
		request->site_default = !gpus->mem_per_gpu;
	}
}

/*
 * Given --sockets-per-node, --cores-per-socket or --threads-per-core and no -n,
 * sbatch and salloc send their product with -N as if the user had typed it.
 * Given --gpus-per-task and no -n, Slurm makes up one task for each node, or
 * divides the GPUs of a node by it.
 */
static bool _may_have_implied_tasks(const struct job_spec *job,
				    const struct avail_request *request)
{
	const uint16_t factors[] = { job->sockets_per_node,
				     job->cores_per_socket,
				     job->threads_per_core };
	uint64_t product = avail_max(job->min_nodes, 1);
	bool any = false;

	for (size_t i = 0; i < (sizeof(factors) / sizeof(*factors)); i++) {
		any |= (job_spec_given(factors[i]) != 0);
		product *= avail_max(job_spec_given(factors[i]), 1);
	}
	if (job->gpus.per_task && job->gpus.per_node)
		return true;
	any |= (job->gpus.per_task != 0);
	return any && !request->max_tasks_per_node &&
	       (request->task_total == product);
}

/*
 * Floor 1 is for a job whose user named its memory and its tasks. Where Slurm
 * can present its own figures as the user's, only the command line proves that.
 *
 * A federation is such a case. After a hold, a dependency or a requeue, the
 * origin submits the job to its siblings again from its record, which has the
 * default memory and task count filled in.
 */
static bool _maybe_implied(const struct job_spec *job,
			   const struct avail_request *request)
{
	const char *line = job->submit_line;

	if (!job->from_sibling && !_may_have_implied_tasks(job, request))
		return false;
	if (job->from_sibling && !typed_option(line, "--mem-per-cpu", NULL))
		return true;
	return !request->max_tasks_per_node &&
	       !typed_option(line, "--ntasks", "-n");
}

struct avail_request job_spec_request(const struct job_spec *job,
				      const struct job_spec_site *site)
{
	struct avail_request request = {
		.policy = site->policy,
		.counts_memory = job_spec_counts_memory(site),
		.whole_node = job_spec_whole_node(&job->sharing),
		.made_by_srun = !job->batch_flag &&
				typed_command(job->submit_line, "srun"),
		.steps_hidden = release_hides_steps(site->release),
	};

	_read_memory(job, site, &request);
	_read_gpus(job, site, &request);
	_read_tasks(job, site->release, &request);
	_read_cores(job, site, &request);
	_read_strides(job, site, &request);
	request.maybe_implied = _maybe_implied(job, &request);
	return request;
}

uint32_t job_spec_usable_cpus(const struct avail_request *request,
			      uint32_t cpus, uint16_t tpc)
{
	uint32_t threads = request->threads_per_core;

	return (threads && (threads < tpc)) ? (cpus / tpc * threads) : cpus;
}

struct avail_share job_spec_share(const struct avail_request *request,
				  const struct job_spec_node *node)
{
	uint64_t node_mb = avail_sub(node->real_memory, node->mem_spec_limit);
	uint64_t usable_mb = avail_max_mem_usable(request, node->cpus, node_mb);
	uint64_t room_mb =
		avail_min(usable_mb, avail_sub(node_mb, node->lost_mb));
	uint32_t sockets = avail_max(node->tot_sockets, 1);
	uint32_t per_node = request->max_tasks_per_node;
	uint32_t by_cores = request->max_tasks_per_core * node->tot_cores;
	uint32_t cpus = node->cpus_efctv;

	/* The job's own core spec replaces the node's. */
	if (request->has_core_spec)
		cpus = avail_sub(
			node->cpus,
			request->spec_threads +
				avail_mul(request->spec_cores, node->tpc));
	return (struct avail_share){
		.usable_mb = (avail_rule(request) == AVAIL_RULE_NODE) ?
				     room_mb :
				     usable_mb,
		.room_mb = room_mb,
		.gpus = avail_min(node->gpus, node->all_gpus),
		.all_gpus = node->all_gpus,
		.cpus = job_spec_usable_cpus(request, cpus, node->tpc),
		.cpus_per_core =
			job_spec_usable_cpus(request, node->tpc, node->tpc),
		.sockets = sockets,
		.cores_per_socket = node->tot_cores / sockets,
		.max_tasks = (per_node && by_cores) ?
				     avail_min(per_node, by_cores) :
				     avail_max(per_node, by_cores),
	};
}
