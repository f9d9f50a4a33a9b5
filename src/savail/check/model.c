/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Building the model of a configuration. */

#include "check/model.h"

#include <stdlib.h>

#include "util/hosts.h"

struct model *model_new(const slurm_conf_t *conf)
{
	struct model *model = xmalloc(sizeof(*model));

	*model = (struct model){
		.select_type = conf->select_type,
		.scheduler_parameters = conf->sched_params,
		.preempt_type = conf->preempt_type,
		.default_memory = conf->def_mem_per_cpu,
		.max_memory = conf->max_mem_per_cpu,
		.cr_type = conf->select_type_param,
		.preempt_mode = conf->preempt_mode,
	};
	if (conf->task_plugin_param & COMPAT_SPEC_OVERRIDE)
		model->needs_cons_tres = "TaskPluginParam=SlurmdSpecOverride";
	return model;
}

void model_add_node(struct model *model, const struct model_node *node)
{
	size_t count = model->node_count++;

	/* The array is full at each power of two. */
	if (!(count & (count - 1)))
		xrecalloc(model->nodes, (2 * count) + 1, sizeof(*node));
	model->nodes[count] = *node;
}

/* As slurmctld sorts its table: n9 comes before n10. */
static int _by_name(const void *a, const void *b)
{
	return strverscmp(((const struct model_node *) a)->name,
			  ((const struct model_node *) b)->name);
}

void model_sort_nodes(struct model *model)
{
	if (model->node_count)
		qsort(model->nodes, model->node_count, sizeof(*model->nodes),
		      _by_name);
}

static const struct model_node *_find(const struct model *model, size_t count,
				      const char *name)
{
	const struct model_node key = { .name = name };

	if (!count)
		return NULL;
	return bsearch(&key, model->nodes, count, sizeof(key), _by_name);
}

static uint32_t _specialized_cpus(const slurm_conf_node_t *line)
{
	uint32_t cores = (uint32_t) line->tot_sockets * line->cores;
	char *ranges = NULL;
	hostlist_ptr cpus;
	uint32_t count;

	if (!line->cpu_spec_list)
		return line->core_spec_cnt *
		       ((line->cpus > cores) ? line->threads : 1U);

	/* A list of CPUs is written as the inside of a host range is. */
	xstrfmtcat(ranges, "cpu[%s]", line->cpu_spec_list);
	cpus = hosts_new(ranges);
	count = (uint32_t) slurm_hostlist_count(cpus);
	slurm_hostlist_destroy(cpus);
	xfree(ranges);
	return count;
}

static void _add_line(struct model *model, size_t known,
		      const slurm_conf_node_t *line)
{
	struct model_node node = {
		.features = line->feature,
		.real_mb = line->real_memory,
		.spec_mb = line->mem_spec_limit,
		.cpus = avail_sub(line->cpus, _specialized_cpus(line)),
	};
	hostlist_ptr hosts = hosts_new(line->nodenames);
	char *name;

	while ((name = slurm_hostlist_shift(hosts))) {
		if (!_find(model, known, name)) {
			node.name = xstrdup(name);
			model_add_node(model, &node);
		}
		free(name);
	}
	slurm_hostlist_destroy(hosts);
}

void model_add_configured_nodes(struct model *model)
{
	slurm_conf_node_t **lines = NULL;
	int count = slurm_conf_nodename_array(&lines);
	size_t known = model->node_count;

	for (int i = 0; i < count; i++)
		_add_line(model, known, lines[i]);
	model_sort_nodes(model);
}

struct model_partition *model_add_partition(struct model *model,
					    struct model_partition partition)
{
	size_t index = model->partition_count++;

	partition.has_node = xcalloc(model->node_count + 1, sizeof(bool));
	xrecalloc(model->partitions, index + 1, sizeof(partition));
	model->partitions[index] = partition;
	return &model->partitions[index];
}

bool model_join(const struct model *model, struct model_partition *partition,
		const char *name)
{
	const struct model_node *node = _find(model, model->node_count, name);

	if (node)
		partition->has_node[node - model->nodes] = true;
	return node;
}
