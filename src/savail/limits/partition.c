/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The limits in slurm.conf: time, node counts and MaxMemPerNode. */

#include "avail_math.h"
#include "limits/need.h"
#include "limits/owners.h"
#include "slurm/node.h"
#include "slurm/site.h"

static void _judge(struct limits *limits, struct limit limit)
{
	if (limit.is_minimum ? (limit.needed >= limit.value) :
			       (limit.needed <= limit.value))
		return;
	limit.never = true;
	limit.refuses &= !limits->request.job->job_id &&
			 limits->cluster->config->enforce_part_limits;
	limits_add(limits, &limit);
}

static struct limit _limit(const char *name, const char *tres, uint64_t value,
			   uint64_t needed)
{
	return (struct limit){ .name = name,
			       .owner = LIMIT_OF_PARTITION,
			       .measure = tres ? LIMIT_TRES : LIMIT_MINUTES,
			       .tres = tres,
			       .value = value,
			       .asked = needed,
			       .needed = needed,
			       .certain = true,
			       .refuses = true };
}

static bool _is_lifted(const struct limits *limits, uint32_t qos_flag)
{
	const slurmdb_qos_rec_t *qos = limits->accounting.qos;

	return qos && (qos->flags & qos_flag);
}

static void _check_time(struct limits *limits)
{
	uint32_t minutes = limits_need_minutes(&limits->request);

	if ((minutes != NO_VAL) && limits_need_minutes_known(limits) &&
	    !_is_lifted(limits, QOS_FLAG_PART_TIME_LIMIT))
		_judge(limits,
		       _limit("MaxTime", NULL,
			      limits->request.partition->max_time, minutes));
}

static void _check_nodes(struct limits *limits)
{
	const struct job_request *request = &limits->request;
	const partition_info_t *partition = request->partition;
	const job_info_t *job = request->job;
	struct limit least = _limit("MinNodes", "node", partition->min_nodes,
				    request->min_nodes);
	struct limit most = _limit("MaxNodes", "node", partition->max_nodes,
				   request->min_nodes);

	/* Slurm also holds the top of a range of nodes against the limit. */
	if ((job->max_nodes != NO_VAL) && (most.needed <= most.value)) {
		most.needed = most.asked = job->max_nodes;
		most.certain = !job->job_id || !REPORTS_ESTIMATE_AS_MAX_NODES ||
			       (job->max_nodes != job->num_nodes);
	}
	least.is_minimum = true;
	if (!_is_lifted(limits, QOS_FLAG_PART_MIN_NODE))
		_judge(limits, least);
	if (!_is_lifted(limits, QOS_FLAG_PART_MAX_NODE))
		_judge(limits, most);
	_judge(limits, _limit("TotalNodes", "node", partition->total_nodes,
			      request->min_nodes));
}

/* The CPUs by which Slurm's own check multiplies a whole-node job's memory. */
static uint32_t _whole_node_cpus(const struct limits *limits)
{
	uint32_t cpus = 0;

	for_each_index(index, limits->request.partition->node_inx) {
		const node_info_t *node = cluster_node(limits->cluster, index);

		cpus = MAX(cpus, node ? node->cpus : 0);
		if (!release_checks_by_max_cpu_cnt(SLURM_VERSION_NUMBER))
			return cpus;
	}
	return cpus;
}

/* The CPUs that the request itself puts on one node. */
static uint64_t _own_cpus(const struct job_request *request)
{
	const struct avail_request *sizing = &request->sizing;
	uint64_t tasks = MAX(sizing->max_tasks_per_node, 1);
	uint64_t nodes = request->job->max_nodes;

	if (nodes && (nodes != NO_VAL))
		tasks = avail_max(tasks,
				  (sizing->task_total + nodes - 1) / nodes);
	return avail_max(avail_mul(tasks, sizing->cpus_per_task),
			 sizing->min_cpus_per_node);
}

/* With --mem-per-gpu, Slurm checks the default that the job never gets. */
static struct avail_request _checked_sizing(const struct limits *limits)
{
	struct avail_request sizing = limits->request.sizing;
	struct job_spec_site site =
		site_read(limits->cluster->config, limits->request.partition);
	uint64_t memory = job_spec_default_memory(&site);

	if (sizing.unit == AVAIL_PER_GPU) {
		sizing.unit =
			(memory & MEM_PER_CPU) ? AVAIL_PER_CPU : AVAIL_PER_NODE;
		sizing.mb = memory & ~MEM_PER_CPU;
		sizing.site_default = true;
	}
	return sizing;
}

static void _check_memory(struct limits *limits)
{
	const struct job_request *request = &limits->request;
	struct avail_request sizing = _checked_sizing(limits);
	bool taken_over = sizing.checked_mb_per_cpu &&
			  (request->in_force != AVAIL_POLICY_CONS_TRES);
	struct limit limit = _limit("MaxMemPerNode", "mem",
				    sizing.max_mb_per_node, sizing.mb);

	if (!limit.value)
		return;
	if (!request->partition->max_mem_per_cpu)
		limit.owner = LIMIT_OF_CLUSTER;
	limit.scope = LIMIT_PER_NODE;
	limit.refuses = !sizing.site_default;
	if (!sizing.mb && (sizing.unit == AVAIL_PER_NODE))
		limit.needed = limit.asked = cluster_first_node_mb(
			limits->cluster, request->partition);
	if (sizing.unit == AVAIL_PER_CPU)
		limit.needed = limit.asked =
			avail_mul(sizing.mb, _own_cpus(request));
	if ((sizing.unit == AVAIL_PER_CPU) && sizing.whole_node && !taken_over)
		limit.needed = avail_mul(sizing.mb, _whole_node_cpus(limits));
	/* The plugin goes by the tasks that need CPUs, which can be fewer. */
	if (taken_over && (sizing.overcommit ||
			   (sizing.task_total &&
			    (sizing.task_total < sizing.max_tasks_per_node))))
		limit.certain = limit.refuses = false;
	_judge(limits, limit);
}

void limits_check_partition(struct limits *limits)
{
	_check_time(limits);
	_check_nodes(limits);
	_check_memory(limits);
}
