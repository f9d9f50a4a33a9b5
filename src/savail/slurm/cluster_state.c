/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cluster at one moment. */

#include "slurm/cluster_state.h"

#include "slurm/controller.h"
#include "slurm/node.h"
#include "slurm/stale.h"

#define JOB_FLAGS (SHOW_DETAIL | SHOW_LOCAL)

static bool _any_waits(const job_info_msg_t *jobs, const struct job_id *id)
{
	for (uint32_t i = 0; i < jobs->record_count; i++) {
		const job_info_t *job = &jobs->job_array[i];

		if ((IS_JOB_PENDING(job) || IS_JOB_SUSPENDED(job)) &&
		    job_id_names(id, job))
			return true;
	}
	return false;
}

struct cluster_state cluster_load_for(const struct job_id *id)
{
	struct cluster_state cluster = { .config = controller_config() };

	if (xstrstr(cluster.config->select_type, "avail") &&
	    !stale_plugin(cluster.config))
		cluster.options = avail_options_parse(
			cluster.config->sched_params, NULL, NULL);
	else
		cluster.options.policy = AVAIL_POLICY_CONS_TRES;
	cluster.partitions = controller_partitions();
	if (id)
		cluster.jobs = controller_job(id->number, JOB_FLAGS);
	if (!cluster.jobs || _any_waits(cluster.jobs, id))
		cluster.jobs = controller_jobs(JOB_FLAGS);
	cluster.nodes = controller_nodes();
	return cluster;
}

struct cluster_state cluster_load(void)
{
	return cluster_load_for(NULL);
}

const node_info_t *cluster_node(const struct cluster_state *cluster,
				uint32_t index)
{
	if ((index >= cluster->nodes->record_count) ||
	    !cluster->nodes->node_array[index].name)
		return NULL;
	return &cluster->nodes->node_array[index];
}

uint32_t cluster_hidden_nodes(const struct cluster_state *cluster,
			      const partition_info_t *partition)
{
	uint32_t hidden = 0;

	for_each_index(index, partition->node_inx)
		hidden += !cluster_node(cluster, index);
	return hidden;
}

uint64_t cluster_first_node_mb(const struct cluster_state *cluster,
			       const partition_info_t *partition)
{
	const int32_t *ranges = partition->node_inx;
	const node_info_t *node =
		ranges ? cluster_node(cluster, *ranges) : NULL;

	return node ? node_usable_mb(node) : 0;
}

const partition_info_t *
cluster_next_partition(const struct cluster_state *cluster, const char **names)
{
	while (*names && **names) {
		const char *name = *names;
		size_t length = strcspn(name, ",");

		*names += length + (name[length] == ',');
		for (uint32_t i = 0; i < cluster->partitions->record_count;
		     i++) {
			const partition_info_t *partition =
				&cluster->partitions->partition_array[i];

			if (!xstrncmp(partition->name, name, length) &&
			    !partition->name[length])
				return partition;
		}
	}
	return NULL;
}

enum avail_policy cluster_policy(const struct cluster_state *cluster,
				 const partition_info_t *partition)
{
	if (cluster->options.observe)
		return AVAIL_POLICY_CONS_TRES;
	if (!partition)
		return cluster->options.policy;
	return avail_options_policy(&cluster->options, partition->name);
}

char *cluster_describe_rules(const struct cluster_state *cluster,
			     const partition_info_t *partition)
{
	enum avail_policy policy = cluster_policy(cluster, partition);
	struct avail_override override = { 0 };
	char *text;

	if (cluster->options.observe)
		return xstrdup("cons_tres, as cons_avail_observe is set");
	if (stale_plugin(cluster->config))
		return xstrdup("cons_tres, as cons_avail needs a rebuild");
	if (policy == AVAIL_POLICY_CONS_TRES)
		return xstrdup(cluster->config->select_type);

	text = xstrdup_printf("cons_avail_memory=%s",
			      avail_policy_name(policy));
	if (partition && (policy != cluster->options.policy))
		xstrfmtcat(text, "@%s", partition->name);
	while (!partition && avail_override_next(&cluster->options, &override))
		xstrfmtcat(text, ", %.*s", (int) override.length,
			   override.token);
	return text;
}
