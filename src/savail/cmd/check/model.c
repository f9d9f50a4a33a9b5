/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A configuration in Slurm's own records, from a file or from slurmctld. */

#include "cmd/check/model.h"

#include "cmd/check/conf_file.h"
#include "cmd/check/records.h"
#include "slurm/controller.h"
#include "util/exit_status.h"
#include "util/hosts.h"
#include "util/node_names.h"

/* The names in ranges that are no node's, or NULL. xfree() the result. */
static char *_unknown_nodes(const node_info_msg_t *nodes, const char *ranges)
{
	hostlist_ptr unknown = hosts_new(NULL);
	bool *known = node_names_select(nodes, ranges, unknown);
	char *names = hosts_fold(unknown);

	xfree(known);
	if (names && !*names)
		xfree(names);
	return names;
}

struct model model_from_file(const char *path)
{
	struct model model = { .conf = &slurm_conf };

	conf_file_parse(path);
	if (model_has_task_cgroup(&model))
		model.cgroup = cgroup_conf_from_file();
	/* Releases differ in which of the two stands for "not set". */
	if (slurm_conf.max_node_cnt && (slurm_conf.max_node_cnt != NO_VAL))
		model.needs_cons_tres = "MaxNodeCount";

	model.nodes = records_nodes();
	for (uint32_t i = 1; i < model.nodes.record_count; i++) {
		const node_info_t *node = &model.nodes.node_array[i];

		if (!strcmp(node[-1].name, node->name))
			die("slurmctld would reject %s: node %s is defined "
			    "twice",
			    path, node->name);
		if (strchr(node->name, '='))
			die("%s has a node named \"%s\": quotes must enclose "
			    "one value, not several keys",
			    path, node->name);
	}

	model.partitions = records_partitions(&model.nodes);
	for (uint32_t i = 0; i < model.partitions.record_count; i++) {
		const partition_info_t *partition =
			&model.partitions.partition_array[i];
		char *unknown = _unknown_nodes(&model.nodes, partition->nodes);

		if (unknown)
			die("slurmctld would reject %s: partition %s has nodes "
			    "without a NodeName line: %s",
			    path, partition->name, unknown);
	}
	return model;
}

/*
 * slurmctld leaves FUTURE nodes out of its reply, and some releases cloud nodes
 * that are powered down. The local slurm.conf has them, but not their places.
 */
static void _add_hidden_nodes(node_info_msg_t *nodes, const char *shown)
{
	node_info_msg_t configured = records_nodes();
	bool *is_shown = node_names_select(&configured, shown, NULL);
	uint32_t count = nodes->record_count;

	xrecalloc(nodes->node_array, count + configured.record_count + 1,
		  sizeof(node_info_t));
	for (uint32_t i = 0; i < configured.record_count; i++) {
		if (!is_shown[i])
			nodes->node_array[nodes->record_count++] =
				configured.node_array[i];
	}
	if (nodes->record_count > count)
		records_sort_nodes(nodes);
	xfree(is_shown);
}

struct model model_from_controller(void)
{
	struct model model = { .conf = controller_config() };
	hostlist_ptr hosts = hosts_new(NULL);
	uint32_t holes = 0;
	char *names, *hidden;

	if (model_has_task_cgroup(&model))
		model.cgroup = cgroup_conf_from_controller(model.conf);
	model.partitions = *controller_partitions();
	model.nodes = *controller_nodes();
	for (uint32_t i = 0; i < model.nodes.record_count; i++) {
		const node_info_t *node = &model.nodes.node_array[i];

		if (node->name)
			slurm_hostlist_push_host(hosts, node->name);
		else
			holes++;
		if (node->name && (node->node_state & NODE_STATE_DYNAMIC_NORM))
			model.needs_cons_tres = "dynamic nodes";
	}
	names = hosts_fold(hosts);
	_add_hidden_nodes(&model.nodes, names);
	xfree(names);
	/* Without MaxNodeCount, slurmctld reports the number of nodes there. */
	if (model_selects(&model, "cons_tres") &&
	    (model.conf->max_node_cnt > (model.nodes.record_count - holes)))
		model.needs_cons_tres = "MaxNodeCount";

	hosts = hosts_new(NULL);
	for (uint32_t i = 0; i < model.partitions.record_count; i++)
		slurm_hostlist_push(hosts,
				    model.partitions.partition_array[i].nodes);
	names = hosts_fold(hosts);
	if ((hidden = _unknown_nodes(&model.nodes, names)))
		complain("not checked, because slurmctld hides them: %s",
			 hidden);
	xfree(hidden);
	xfree(names);
	return model;
}
