/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The network topology of a partition. From 23.11 the reply is private to the
 * topology plugin, so it is read as "scontrol show topology" prints it.
 */

#include "slurm/topology.h"

#include <stdlib.h>

#include "slurm/controller.h"

#define SWITCH_KEY "SwitchName="

/* What follows key in the line, up to a space, or NULL. xfree() it. */
static char *_value(const char *line, const char *key)
{
	const char *value = strstr(line, key);

	if (!value)
		return NULL;
	value += strlen(key);
	return xstrndup(value, strcspn(value, " "));
}

static void _add_switch(struct topology *topology, const char *line,
			const struct node_names *names)
{
	char *nodes = _value(line, " Nodes=");

	xrecalloc(topology->switches, topology->count + 1,
		  sizeof(*topology->switches));
	topology->switches[topology->count++] = (struct network_switch){
		.name = _value(line, SWITCH_KEY),
		.leaf = strstr(line, " Level=0 "),
		.nodes = node_names_find(names, nodes),
	};
	xfree(nodes);
}

static void _add_block(struct topology *topology, const char *line,
		       const struct node_names *names)
{
	char *nodes = _value(line, " Nodes=");

	xrecalloc(topology->blocks, topology->block_count + 1,
		  sizeof(*topology->blocks));
	topology->blocks[topology->block_count++] =
		node_names_find(names, nodes);
	xfree(nodes);
}

/* NULL if the controller does not tell. free() the result. */
static char *_load_text(const partition_info_t *partition)
{
	topo_info_response_msg_t *reply = NULL;
	char *text = NULL;
	size_t size;
	FILE *stream;

	if (compat_load_topology(partition, &reply) || !reply)
		return NULL;
	if (!(stream = open_memstream(&text, &size)))
		controller_fail("read the topology");
	unsetenv("SLURM_TOPO_LEN"); /* it would cut the lines short */
	compat_print_topology(stream, reply);
	if (fclose(stream))
		controller_fail("read the topology");
	slurm_free_topo_info_msg(reply);
	return text;
}

struct topology topology_load(const struct cluster_state *cluster,
			      const partition_info_t *partition,
			      const struct node_names *names)
{
	struct topology topology = { 0 };
	const char *plugin = cluster->config->topology_plugin;
	bool named = plugin && !strstr(plugin, "/none") &&
		     !strstr(plugin, "/default") && !strstr(plugin, "/flat");
	char *text, *rest;

	if (!COMPAT_TOPOLOGY_YAML && !xstrstr(plugin, "/tree") &&
	    !xstrstr(plugin, "/block"))
		return (struct topology){ .other_kind = named };

	rest = text = _load_text(partition);
	topology.other_kind = !text;
	for (const char *line; (line = strsep(&rest, "\n"));) {
		if (!strncmp(line, SWITCH_KEY, strlen(SWITCH_KEY)))
			_add_switch(&topology, line, names);
		else if (strstr(line, "Name="))
			topology.other_kind = true;
		if (strstr(line, " BlockIndex="))
			_add_block(&topology, line, names);
	}
	free(text);
	return topology;
}

static bool _has_all(const bool *below, const partition_info_t *partition)
{
	for_each_index(index, partition->node_inx)
		if (!below[index])
			return false;
	return true;
}

static void _mark(bool *below, const struct network_switch *one, bool value)
{
	for (uint32_t i = 0; i < one->nodes.count; i++)
		below[one->nodes.indexes[i]] = value;
}

uint32_t topology_joined_nodes(const struct topology *topology,
			       const struct cluster_state *cluster,
			       const partition_info_t *partition)
{
	bool *below = xcalloc(cluster->nodes->record_count + 1, sizeof(bool));
	bool joins_all = !topology->count;
	uint32_t joined = UINT32_MAX;

	for (uint32_t i = 0; !joins_all && (i < topology->count); i++) {
		_mark(below, &topology->switches[i], true);
		joins_all = _has_all(below, partition);
		_mark(below, &topology->switches[i], false);
	}
	if (!joins_all) {
		for (uint32_t i = 0; i < topology->count; i++)
			_mark(below, &topology->switches[i], true);
		joined = _has_all(below, partition) ? 1 : 0;
	}
	xfree(below);
	return joined;
}

static void _measure(uint32_t *distances, const struct node_indexes *group,
		     uint32_t index)
{
	bool has_it = false;

	for (uint32_t i = 0; i < group->count; i++)
		has_it |= (group->indexes[i] == index);
	for (uint32_t i = 0; has_it && (i < group->count); i++)
		distances[group->indexes[i]] =
			MIN(distances[group->indexes[i]], group->count);
}

uint32_t *topology_distances(const struct topology *topology,
			     const struct cluster_state *cluster,
			     uint32_t index)
{
	uint32_t count = cluster->nodes->record_count;
	uint32_t *distances = xcalloc(count, sizeof(*distances));

	for (uint32_t i = 0; i < count; i++)
		distances[i] = UINT32_MAX;
	for (uint32_t i = 0; i < topology->count; i++)
		_measure(distances, &topology->switches[i].nodes, index);
	for (uint32_t i = 0; i < topology->block_count; i++)
		_measure(distances, &topology->blocks[i], index);
	return distances;
}

void topology_free(struct topology *topology)
{
	for (uint32_t i = 0; i < topology->count; i++) {
		xfree(topology->switches[i].name);
		xfree(topology->switches[i].nodes.indexes);
	}
	xfree(topology->switches);
	for (uint32_t i = 0; i < topology->block_count; i++)
		xfree(topology->blocks[i].indexes);
	xfree(topology->blocks);
}
