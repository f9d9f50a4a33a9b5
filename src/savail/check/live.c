/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The model of a running cluster, in three requests. */

#include <stdlib.h>

#include "check/model.h"
#include "slurm/controller.h"
#include "util/hosts.h"
#include "util/status.h"

static void _add_nodes(struct model *model, const node_info_msg_t *nodes)
{
	for (uint32_t i = 0; i < nodes->record_count; i++) {
		const node_info_t *record = &nodes->node_array[i];
		const struct model_node node = {
			.name = record->name,
			.real_mb = record->real_memory,
			.spec_mb = record->mem_spec_limit,
			.cpus = record->cpus_efctv,
			.rank = i,
		};

		if (!record->name)
			continue;
		model_add_node(model, &node);
		if (record->node_state & NODE_STATE_DYNAMIC_NORM)
			model->needs_cons_tres = "dynamic nodes";
	}
	model_sort_nodes(model);
}

/*
 * slurmctld leaves FUTURE nodes out of its reply, and some releases cloud nodes
 * that are powered down. The local slurm.conf has them, but not their ranks.
 */
static void _add_hidden_nodes(struct model *model)
{
	size_t shown = model->node_count;

	model_add_configured_nodes(model);
	if (model->node_count == shown)
		return;
	for (size_t i = 0; i < model->node_count; i++)
		model->nodes[i].rank = 0;
}

static void _add_partition(struct model *model, const partition_info_t *record,
			   hostlist_ptr unseen)
{
	struct model_partition *partition =
		model_add_partition(model, MODEL_PARTITION(record));
	hostlist_ptr hosts = hosts_new(record->nodes);
	char *name;

	while ((name = slurm_hostlist_shift(hosts))) {
		if (!model_join(model, partition, name))
			slurm_hostlist_push_host(unseen, name);
		free(name);
	}
	slurm_hostlist_destroy(hosts);
}

struct model *model_from_controller(void)
{
	const slurm_conf_t *conf = controller_config();
	const partition_info_msg_t *partitions = controller_partitions();
	struct model *model = model_new(conf);
	hostlist_ptr unseen = hosts_new(NULL);
	char *names;

	_add_nodes(model, controller_nodes());
	_add_hidden_nodes(model);
	/* Without MaxNodeCount, slurmctld reports the number of nodes there. */
	if (model_selects(model, "cons_tres") &&
	    (conf->max_node_cnt > model->node_count))
		model->needs_cons_tres = "MaxNodeCount";

	for (uint32_t i = 0; i < partitions->record_count; i++) {
		if (partitions->partition_array[i].name)
			_add_partition(model, &partitions->partition_array[i],
				       unseen);
	}

	names = hosts_fold(unseen);
	if (names && *names)
		complain("not checked, because slurmctld hides them: %s",
			 names);
	xfree(names);
	return model;
}
