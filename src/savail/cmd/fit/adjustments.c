/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the controller changes in a request before the scheduler tries it. */

#include "cmd/fit/adjustments.h"

#include "avail_math.h"
#include "slurm/site.h"
#include "util/hosts.h"
#include "util/node_names.h"

static uint16_t _cpu_field(uint64_t cpus)
{
	return avail_min(cpus, NO_VAL16 - 1);
}

uint32_t adjusted_tasks(const job_desc_msg_t *desc)
{
	if (desc->num_tasks != NO_VAL)
		return desc->num_tasks;
	if (COMPAT_SBATCH_COUNTS_TASKS)
		return 0;
	return avail_min(avail_mul(desc->min_nodes,
				   job_spec_given(desc->ntasks_per_node)),
			 NO_VAL - 1);
}

static uint64_t _cpus_per_task(const job_desc_msg_t *desc)
{
	return MAX(job_spec_given(desc->cpus_per_task), 1);
}

/* The least that the job has on a node before any are added. */
static uint64_t _cpus_per_node(const job_desc_msg_t *desc)
{
	uint32_t tasks = job_spec_given(desc->ntasks_per_node);

	if (!tasks || (desc->overcommit == 1) || (adjusted_tasks(desc) < 2))
		tasks = 1;
	return MAX(job_spec_given(desc->pn_min_cpus),
		   _cpus_per_task(desc) * tasks);
}

/* Each CPU becomes several, which share its memory. */
static void _split_cpus(job_desc_msg_t *desc, uint64_t mb, uint64_t factor)
{
	desc->cpus_per_task = _cpu_field(_cpus_per_task(desc) * factor);
	if (desc->pn_min_memory != NO_VAL64)
		desc->pn_min_memory = avail_div_up(mb, factor) | MEM_PER_CPU;
	if (adjusted_tasks(desc))
		desc->min_cpus = avail_min(
			avail_mul(adjusted_tasks(desc), desc->cpus_per_task),
			NO_VAL - 1);
	else
		desc->pn_min_cpus = desc->cpus_per_task;
}

/* Make the CPUs of each task, and of the job, agree with those of a node. */
static void _spread_over_tasks(job_desc_msg_t *desc)
{
	uint64_t cpus = desc->pn_min_cpus, nodes = desc->min_nodes;
	uint32_t per_node = job_spec_given(desc->ntasks_per_node);
	uint32_t tasks = adjusted_tasks(desc);

	if ((desc->min_cpus == NO_VAL) || (desc->min_cpus < cpus))
		desc->min_cpus = cpus;
	if (per_node) {
		desc->pn_min_cpus = _cpu_field(_cpus_per_task(desc) * per_node);
	} else if (tasks && nodes) {
		desc->cpus_per_task =
			_cpu_field(avail_div_up(cpus * nodes, tasks));
		desc->pn_min_cpus =
			_cpu_field(_cpus_per_task(desc) * tasks / nodes);
		desc->min_cpus = desc->pn_min_cpus;
	} else {
		desc->cpus_per_task = cpus;
	}
}

/* Each node gets so many CPUs. */
static void _fill_nodes(job_desc_msg_t *desc, uint16_t cpus)
{
	uint32_t per_node = job_spec_given(desc->ntasks_per_node);

	if (per_node)
		desc->cpus_per_task = avail_div_up(cpus, per_node);
	desc->pn_min_cpus = cpus;
	if (COMPAT_SPREADS_ADDED_CPUS)
		_spread_over_tasks(desc);
}

static bool _add_cpus(job_desc_msg_t *desc, const struct cluster_state *cluster,
		      const partition_info_t *partition)
{
	struct job_spec_site site = site_read(cluster->config, partition);
	uint64_t limit = job_spec_memory_limit(&site);
	uint64_t memory = (desc->pn_min_memory == NO_VAL64) ?
				  job_spec_default_memory(&site) :
				  desc->pn_min_memory;
	uint64_t mb = memory ? (memory & ~MEM_PER_CPU) :
			       cluster_first_node_mb(cluster, partition);
	uint16_t cpus;

	if (!(limit & MEM_PER_CPU) || (limit == MEM_PER_CPU))
		return false;
	cpus = _cpu_field(avail_div_up(mb, limit & ~MEM_PER_CPU));
	if (cpus <= ((memory & MEM_PER_CPU) ? 1 : _cpus_per_node(desc)))
		return false;
	if (memory & MEM_PER_CPU)
		_split_cpus(desc, mb, cpus);
	else
		_fill_nodes(desc, cpus);
	return true;
}

/* The named nodes, and all that lie between them. */
static char *_without_gaps(const node_info_msg_t *nodes, const char *ranges)
{
	bool *named = node_names_select(nodes, ranges, NULL);
	hostlist_ptr hosts = hosts_new(ranges);
	uint32_t first = 0, end = nodes->record_count;

	while ((first < end) && !named[first])
		first++;
	while ((first < end) && !named[end - 1])
		end--;
	for (uint32_t i = first; i < end; i++)
		if (nodes->node_array[i].name)
			slurm_hostlist_push_host(hosts,
						 nodes->node_array[i].name);
	xfree(named);
	return hosts_fold(hosts);
}

/* With more names than its least count of nodes, a job chooses among them. */
static void _settle_nodelist(job_desc_msg_t *desc,
			     const struct cluster_state *cluster)
{
	if (!desc->req_nodes || strchr(desc->req_nodes, '{'))
		return;
	if (desc->contiguous == 1)
		desc->req_nodes =
			_without_gaps(cluster->nodes, desc->req_nodes);
	if (!COMPAT_CHOOSES_FROM_NODELIST ||
	    (hosts_count(desc->req_nodes) <= desc->min_nodes))
		return;
	desc->exc_nodes =
		hosts_join(desc->exc_nodes,
			   node_names_others(cluster->nodes, desc->req_nodes));
	desc->req_nodes = NULL;
}

/* Slurm raises a job only as far as one of its partitions needs. */
static uint32_t _min_nodes(const job_desc_msg_t *desc,
			   const struct cluster_state *cluster,
			   const partition_info_t *partition)
{
	const char *names = desc->partition;
	uint32_t least = partition->min_nodes;

	while ((partition = cluster_next_partition(cluster, &names)))
		least = MIN(least, partition->min_nodes);
	return least;
}

bool adjust_request(job_desc_msg_t *desc, const struct cluster_state *cluster,
		    const partition_info_t *partition)
{
	uint32_t min_nodes = _min_nodes(desc, cluster, partition);

	_settle_nodelist(desc, cluster);
	if (desc->min_nodes == NO_VAL)
		desc->min_nodes = 1;
	if (desc->max_nodes >= min_nodes)
		desc->min_nodes = MAX(desc->min_nodes, min_nodes);
	return _add_cpus(desc, cluster, partition);
}
