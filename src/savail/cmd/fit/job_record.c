/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The record that the controller would show for a submission. */

#include "cmd/fit/job_record.h"

#include <stdlib.h>

#include "avail_math.h"
#include "cmd/fit/adjustments.h"
#include "slurm/site.h"
#include "slurm/tres.h"
#include "util/hosts.h"
#include "util/node_names.h"

static uint32_t _or(uint32_t value, uint32_t otherwise)
{
	return (value == NO_VAL) ? otherwise : value;
}

/* As one of Slurm's lists of index ranges. */
static int32_t *_indexes(const struct cluster_state *cluster, const char *hosts)
{
	int32_t *ranges, *next;
	bool *named;

	if (!hosts || strchr(hosts, '{'))
		return NULL;
	named = node_names_select(cluster->nodes, hosts, NULL);
	next = ranges = xcalloc((2 * (size_t) cluster->nodes->record_count) + 1,
				sizeof(*ranges));
	for (uint32_t i = 0; i < cluster->nodes->record_count; i++) {
		if (!named[i])
			continue;
		*next++ = (int32_t) i;
		*next++ = (int32_t) i;
	}
	*next = -1;
	xfree(named);
	return ranges;
}

/*
 * The tasks of a list such as 1,4-9:2%3, which MaxSubmitJobs counts. The
 * controller refuses a list that is wrong, so that needs no care here.
 */
static bitstr_t *_array_tasks(const char *list, uint32_t size)
{
	bitstr_t *tasks;
	char *end;

	if (!list || !size)
		return NULL;
	tasks = bit_alloc(size);
	do {
		uint64_t task = strtoull(list, &end, 10), last = task, step = 1;

		if (*end == '-')
			last = strtoull(end + 1, &end, 10);
		if (*end == ':')
			step = strtoull(end + 1, &end, 10);
		for (; step && (task <= last) && (task < size);
		     task = avail_add(task, step))
			bit_set(tasks, (bitoff_t) task);
		list = end + 1;
	} while (*end == ',');
	return tasks;
}

static job_info_t _copy_fields(const job_desc_msg_t *desc, uint32_t user)
{
	return (job_info_t){
		.account = desc->account,
		.batch_flag = 1,
		.bitflags =
			desc->bitflags |
			((desc->pn_min_memory != NO_VAL64) ? JOB_MEM_SET : 0),
		.contiguous = desc->contiguous,
		.core_spec = desc->core_spec,
		.cores_per_socket = desc->cores_per_socket,
		.cpus_per_task = MAX(job_spec_given(desc->cpus_per_task), 1),
		.cpus_per_tres = desc->cpus_per_tres,
		.features = desc->features,
		.job_state = JOB_PENDING,
		.licenses = desc->licenses,
		.max_nodes = _or(desc->max_nodes, 0),
		.mcs_label = desc->mcs_label,
		.mem_per_tres = desc->mem_per_tres,
		.name = desc->name,
		.ntasks_per_core = desc->ntasks_per_core,
		.ntasks_per_node = job_spec_given(desc->ntasks_per_node),
		.ntasks_per_socket = desc->ntasks_per_socket,
		.ntasks_per_tres = desc->ntasks_per_tres,
		.num_tasks = desc->num_tasks,
		.pn_min_cpus = MAX(job_spec_given(desc->pn_min_cpus), 1),
		.pn_min_memory = desc->pn_min_memory,
		.pn_min_tmp_disk = _or(desc->pn_min_tmp_disk, 0),
		.priority = NO_VAL, /* it has none yet */
		.qos = desc->qos,
		.resv_name = desc->reservation,
		.shared = desc->shared,
		.sockets_per_node = desc->sockets_per_node,
		.threads_per_core = desc->threads_per_core,
		.time_limit = desc->time_limit,
		.time_min = _or(desc->time_min, 0),
		.tres_per_job = desc->tres_per_job,
		.tres_per_node = desc->tres_per_node,
		.tres_per_socket = desc->tres_per_socket,
		.tres_per_task = desc->tres_per_task,
		.user_id = user,
	};
}

static char *_requested_tres(const job_info_t *job, uint64_t cpus,
			     uint32_t nodes)
{
	uint64_t gpus = avail_max(
		avail_max(tres_gpus(job->tres_per_job),
			  avail_mul(tres_gpus(job->tres_per_node), nodes)),
		avail_mul(tres_gpus(job->tres_per_task),
			  _or(job->num_tasks, nodes)));
	uint64_t mb =
		avail_mul(job->pn_min_memory & ~MEM_PER_CPU,
			  (job->pn_min_memory & MEM_PER_CPU) ? cpus : nodes);

	if (job->mem_per_tres)
		mb = avail_mul(tres_gpus(job->mem_per_tres), gpus);
	return xstrdup_printf("cpu=%" PRIu64 ",mem=%" PRIu64
			      "M,node=%u,gres/gpu=%" PRIu64,
			      cpus, mb, nodes, gpus);
}

struct job_request job_record_request(const struct cluster_state *cluster,
				      const struct submission *submission,
				      const partition_info_t *partition,
				      const char *hosts)
{
	const job_desc_msg_t *desc = submission->desc;
	struct job_spec_site site = site_read(cluster->config, partition);
	job_info_t *job = xmalloc(sizeof(*job));
	job_desc_msg_t adjusted = *desc;
	bool added = adjust_request(&adjusted, cluster, partition);
	uint32_t nodes = MAX(adjusted.min_nodes, 1);
	uint64_t cpus = MAX(_or(desc->min_cpus, 1), nodes);
	bool overcommit = (desc->overcommit == 1); /* it starts as NO_VAL8 */
	struct job_request request;

	*job = _copy_fields(&adjusted, submission->user);
	job->partition = partition->name;
	if (COMPAT_IMPLICIT_MAX_NODES && !job->max_nodes &&
	    _or(job->num_tasks, 0) && !(job->bitflags & SPREAD_JOB)) {
		job->max_nodes = job->num_tasks;
		job->bitflags |= COMPAT_IMPLICIT_MAX_NODES;
	}
	job->array_bitmap =
		_array_tasks(desc->array_inx, cluster->config->max_array_sz);
	if (job->time_limit == NO_VAL)
		job->time_limit = partition->default_time;
	if (!(cluster->config->conf_flags & CONF_FLAG_ASRU))
		job->core_spec = NO_VAL16;
	if (!job_spec_given(job->ntasks_per_core) &&
	    (cluster->config->select_type_param & CR_ONE_TASK_PER_CORE))
		job->ntasks_per_core = 1;
	if (job->pn_min_memory == NO_VAL64)
		job->pn_min_memory = job_spec_default_memory(&site);
	if (cluster->config->select_type_param & ENFORCE_BINDING_GRES)
		job->bitflags |= (job->bitflags & GRES_DISABLE_BIND) ?
					 0 :
					 GRES_ENFORCE_BIND;
	cpus = MAX(cpus / MAX(job_spec_given(desc->cpus_per_task), 1), 1);
	cpus = overcommit ? MAX(_or(desc->min_cpus, 1), nodes) :
			    avail_mul(cpus, job->cpus_per_task);

	if (hosts) {
		adjusted.exc_nodes = node_names_others(cluster->nodes, hosts);
		job->max_nodes = nodes = hosts_count(hosts);
	}
	job->exc_node_inx = _indexes(cluster, adjusted.exc_nodes);
	job->req_node_inx = _indexes(cluster, adjusted.req_nodes);
	/* Every node gets its tasks, however many nodes that comes to. */
	if (!overcommit && (job->num_tasks == NO_VAL))
		cpus = avail_max(cpus,
				 avail_mul(avail_mul(nodes, job->cpus_per_task),
					   MAX(job->ntasks_per_node, 1)));
	if (!overcommit && (_or(job->num_tasks, 0) > 1))
		job->pn_min_cpus =
			avail_min(avail_max(job->pn_min_cpus,
					    avail_mul(job->cpus_per_task,
						      job->ntasks_per_node)),
				  NO_VAL16 - 1);
	job->tres_req_str = _requested_tres(job, cpus, nodes);
	request = job_request_read_typed(cluster, job, partition, desc);
	request.has_added_cpus = added; /* which a job's record only hints at */
	return request;
}
