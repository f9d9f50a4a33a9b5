/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Hands the fields of Slurm's job and node records to job_spec. */

#include "slurm/gpus.h"
#include "slurm/nodes.h"
#include "slurm/request.h"
#include "slurm/settings.h"
#include "slurm/shrink.h"

static int _read_gpu_default(void *x, void *level)
{
	const job_defaults_t *entry = x;

	job_spec_set_gpu_default(level, entry->type, entry->value);
	return 0;
}

static struct job_spec_site _site(const job_record_t *job)
{
	const part_record_t *part = job->part_ptr;
	struct job_spec_site site = {
		.release = SLURM_VERSION_NUMBER,
		.policy = avail_options_policy(&settings, part->name),
		.cluster = { .def_mem_per_cpu = slurm_conf.def_mem_per_cpu,
			     .max_mem_per_cpu = slurm_conf.max_mem_per_cpu,
			     .cr_type = slurm_conf.select_type_param },
		.partition = { .def_mem_per_cpu = part->def_mem_per_cpu,
			       .max_mem_per_cpu = part->max_mem_per_cpu,
			       .cr_type = part->cr_type },
	};

	if (job->gres_list_req && slurm_conf.job_defaults_list)
		list_for_each(slurm_conf.job_defaults_list, _read_gpu_default,
			      &site.cluster);
	if (job->gres_list_req && part->job_defaults_list)
		list_for_each(part->job_defaults_list, _read_gpu_default,
			      &site.partition);
	return site;
}

static struct job_spec_sharing _sharing(const job_record_t *job)
{
	const job_resources_t *resources = job->job_resrcs;
	const job_details_t *details = job->details;
	struct job_spec_sharing sharing = {
		.bit_flags = job->bit_flags,
		.het_job_id = job->het_job_id,
		.core_spec = NO_VAL16,
		.started = !IS_JOB_PENDING(job),
		.share_res = !details || details->share_res,
		.max_share = job->part_ptr ? job->part_ptr->max_share : 1,
		.priority_tier =
			job->part_ptr ? job->part_ptr->priority_tier : 0,
	};

	if (details && (slurm_conf.conf_flags & CONF_FLAG_ASRU))
		sharing.core_spec = details->core_spec;
	if (!sharing.started)
		sharing.whole_node =
			details && compat_whole_node(details->whole_node);
	else if (resources)
		sharing.whole_node = compat_whole_node(resources->whole_node) ||
				     (resources->node_req == NODE_CR_RESERVED);
	return sharing;
}

extern struct avail_job_sharing request_read_sharing(const job_record_t *job)
{
	struct job_spec_sharing sharing = _sharing(job);

	return job_spec_sharing(&sharing);
}

static struct job_spec _job_spec(job_record_t *job)
{
	static const multi_core_data_t none;
	const job_details_t *details = job->details;
	const multi_core_data_t *cores =
		details->mc_ptr ? details->mc_ptr : &none;

	return (struct job_spec){
		.sharing = _sharing(job),
		.gpus = gpus_read_request(job),
		.pn_min_memory = details->pn_min_memory,
		.orig_pn_min_memory = details->orig_pn_min_memory,
		.num_tasks = details->num_tasks,
		.min_cpus = details->min_cpus,
		.min_nodes = details->min_nodes,
		.pn_min_cpus = details->pn_min_cpus,
		.task_dist = details->task_dist,
		.plane_size = cores->plane_size,
		.cpus_per_task = details->cpus_per_task,
		.ntasks_per_node = details->ntasks_per_node,
		.ntasks_per_core = cores->ntasks_per_core,
		.ntasks_per_tres = details->ntasks_per_tres,
		.ntasks_per_socket = cores->ntasks_per_socket,
		.sockets_per_node = cores->sockets_per_node,
		.cores_per_socket = cores->cores_per_socket,
		.threads_per_core = cores->threads_per_core,
		.orig_cpus_per_task = details->orig_cpus_per_task,
		.overcommit = details->overcommit,
		.batch_flag = job->batch_flag,
		.from_sibling = job->fed_details &&
				xstrcmp(job->fed_details->origin_str,
					slurm_conf.cluster_name),
		.submit_line = details->submit_line,
	};
}

/*
 * To meet a constraint such as [a*2&b], Slurm first asks about each part, with
 * that part's count for min_nodes and min_cpus. It then requires those nodes.
 */
static bool _asks_about_a_part(const job_record_t *job)
{
	return job->details->min_cpus < job->details->orig_min_cpus;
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

/* The most tasks that any node of the partition has CPUs and memory for. */
static uint64_t _most_task_slots(job_record_t *job,
				 const struct avail_request *request)
{
	uint64_t cpus = 0;

	for_each_node(index, job->part_ptr->node_bitmap) {
		struct avail_share node = request_read_node(
			job, request, node_record_table_ptr[index]);

		cpus = MAX(cpus, MIN(node.cpus, node.usable_mb / request->mb));
	}
	return cpus / request->cpus_per_task;
}

/*
 * Size one part of a constraint such as [a*2&b]. It has to take the tasks that
 * the job's other nodes could not, even if those were the partition's best.
 */
static void _read_part(job_record_t *job, struct avail_request *request)
{
	const job_details_t *details = job->details;
	uint64_t elsewhere;

	request->tasks = MAX(details->min_cpus / request->cpus_per_task, 1);
	request->gpus_per_job = MIN(request->gpus_per_job, details->min_nodes);
	if (!request->whole_node || !request->mb ||
	    (request->unit != AVAIL_PER_CPU) || request->overcommit ||
	    !request->task_total || !details->max_nodes)
		return;
	elsewhere = avail_mul(avail_sub(details->max_nodes, details->min_nodes),
			      _most_task_slots(job, request));
	request->tasks = avail_max(request->tasks,
				   avail_sub(request->task_total, elsewhere));
}

extern struct avail_request request_read(job_record_t *job)
{
	struct job_spec spec = _job_spec(job);
	struct job_spec_site site = _site(job);
	struct avail_request request = job_spec_request(&spec, &site);

	if (request_lists_tasks(job))
		_read_lost_list(job, &request);
	if (_asks_about_a_part(job))
		_read_part(job, &request);
	return request;
}

extern void request_move(job_record_t *job, part_record_t *part)
{
	struct job_spec_site site;

	job->part_ptr = part;
	site = _site(job);
	if (!(job->bit_flags & JOB_MEM_SET))
		job->details->pn_min_memory = job_spec_default_memory(&site);
}

extern struct avail_share request_read_node(job_record_t *job,
					    const struct avail_request *request,
					    node_record_t *node)
{
	uint64_t lost_mb = shrink_taken_mb(node);
	struct job_spec_node spec = {
		.real_memory = node->real_memory,
		.mem_spec_limit = node->mem_spec_limit - lost_mb,
		.lost_mb = lost_mb,
		.tot_cores = node->tot_cores,
		.tot_sockets = node->tot_sockets,
		.cpus = node->cpus,
		.cpus_efctv = node->cpus_efctv,
		.tpc = node->tpc,
	};

	gpus_read_node(job, node, &spec);
	return job_spec_share(request, &spec);
}
