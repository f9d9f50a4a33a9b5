/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Node and partition records from the parsed lines of a slurm.conf. */

#include <stdlib.h>

#include "avail_math.h"
#include "cmd/check/records.h"
#include "util/exit_status.h"
#include "util/hosts.h"
#include "words.h"

#define FEATURE_FUNCTION "feature{"

static int _by_name(const void *a, const void *b)
{
	const node_info_t *one = a, *other = b;

	return strverscmp(one->name ? one->name : "",
			  other->name ? other->name : "");
}

void records_sort_nodes(node_info_msg_t *nodes)
{
	if (nodes->record_count)
		qsort(nodes->node_array, nodes->record_count,
		      sizeof(node_info_t), _by_name);
}

static uint32_t _specialized_cpus(const slurm_conf_node_t *line)
{
	uint32_t cores = (uint32_t) line->tot_sockets * line->cores, count;
	hostlist_ptr cpus;
	char *ranges;

	if (!line->cpu_spec_list)
		return line->core_spec_cnt *
		       ((line->cpus > cores) ? line->threads : 1U);

	/* A list of CPUs is written as the inside of a host range is. */
	ranges = xstrdup_printf("cpu[%s]", line->cpu_spec_list);
	cpus = hosts_new(ranges);
	count = (uint32_t) slurm_hostlist_count(cpus);
	slurm_hostlist_destroy(cpus);
	xfree(ranges);
	return count;
}

node_info_msg_t records_nodes(void)
{
	node_info_msg_t nodes = { 0 };
	slurm_conf_node_t **lines = NULL;
	int count = slurm_conf_nodename_array(&lines);

	for (int i = 0; i < count; i++) {
		hostlist_ptr hosts = hosts_new(lines[i]->nodenames);
		node_info_t node = {
			.features = lines[i]->feature,
			.gres = lines[i]->gres,
			.threads = lines[i]->threads,
			.real_memory = lines[i]->real_memory,
			.mem_spec_limit = lines[i]->mem_spec_limit,
			.cpus_efctv = avail_sub(lines[i]->cpus,
						_specialized_cpus(lines[i])),
		};

		xrecalloc(nodes.node_array,
			  nodes.record_count + slurm_hostlist_count(hosts),
			  sizeof(node));
		while ((node.name = slurm_hostlist_shift(hosts)))
			nodes.node_array[nodes.record_count++] = node;
		slurm_hostlist_destroy(hosts);
	}
	records_sort_nodes(&nodes);
	return nodes;
}

/* Add the nodes that have the feature, or with NULL all. A "}" ends it. */
static void _add_matching(hostlist_ptr hosts, const node_info_msg_t *nodes,
			  const char *feature)
{
	for (uint32_t i = 0; i < nodes->record_count; i++) {
		const node_info_t *node = &nodes->node_array[i];

		if (!feature || words_have_n(node->features, feature,
					     strcspn(feature, "}")))
			slurm_hostlist_push_host(hosts, node->name);
	}
}

/* Add the nodes of a Nodes= value, with ALL and feature{gpu} spelled out. */
static void _add_nodes(hostlist_ptr hosts, const node_info_msg_t *nodes,
		       const char *value, const char *partition)
{
	hostlist_ptr words = hosts_new(value);
	char *word;

	while ((word = slurm_hostlist_shift(words))) {
		if (!xstrcasecmp(value, "ALL"))
			_add_matching(hosts, nodes, NULL);
		else if (!COMPAT_HOSTLIST_FUNCTIONS || !strchr(word, '{'))
			slurm_hostlist_push_host(hosts, word);
		else if (strstr(word, FEATURE_FUNCTION) == word)
			_add_matching(hosts, nodes,
				      word + strlen(FEATURE_FUNCTION));
		else /* the other functions need topology.conf */
			complain("partition %s: not checked, because only "
				 "slurmctld knows them: the nodes of %s",
				 partition, word);
		free(word);
	}
	slurm_hostlist_destroy(words);
}

static char *_partition_nodes(const slurm_conf_partition_t *line,
			      const node_info_msg_t *nodes)
{
	hostlist_ptr hosts = hosts_new(NULL);
	slurm_conf_nodeset_t **sets = NULL;
	int count = slurm_conf_nodeset_array(&sets);

	_add_nodes(hosts, nodes, line->nodes, line->name);
	slurm_hostlist_uniq(hosts);
	for (int i = 0; i < count; i++) {
		if (!slurm_hostlist_delete_host(hosts, sets[i]->name))
			continue;
		if (sets[i]->feature)
			_add_matching(hosts, nodes, sets[i]->feature);
		_add_nodes(hosts, nodes, sets[i]->nodes, line->name);
	}
	return hosts_fold(hosts);
}

partition_info_msg_t records_partitions(const node_info_msg_t *nodes)
{
	slurm_conf_partition_t **lines = NULL;
	int count = slurm_conf_partition_array(&lines);
	partition_info_t *records = xcalloc(count + 1, sizeof(*records));

	for (int i = 0; i < count; i++)
		records[i] = (partition_info_t){
			.name = lines[i]->name,
			.nodes = _partition_nodes(lines[i], nodes),
			.def_mem_per_cpu = lines[i]->def_mem_per_cpu,
			.job_defaults_list = lines[i]->job_defaults_list,
			.max_mem_per_cpu = lines[i]->max_mem_per_cpu,
			.max_cpus_per_node = lines[i]->max_cpus_per_node,
			.cr_type = lines[i]->cr_type,
			.max_share = lines[i]->max_share,
			.preempt_mode = lines[i]->preempt_mode,
			.priority_tier = lines[i]->priority_tier,
		};
	return (partition_info_msg_t){ .partition_array = records,
				       .record_count = count };
}
