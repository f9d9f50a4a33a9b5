/* SPDX-License-Identifier: GPL-2.0-or-later */
/* savail nodes: each node's memory, and which figures the scheduler uses. */

#include "nodes/nodes.h"

#include "slurm/controller.h"
#include "slurm/drain.h"
#include "slurm/node.h"
#include "slurm/node_extra.h"
#include "util/command.h"
#include "util/hosts.h"
#include "util/jsonout.h"
#include "util/text.h"

static struct {
	const char *partitions;
	const char *nodes;
} given;

static const char *_partition_nodes(const partition_info_msg_t *partitions,
				    const char *name)
{
	for (uint32_t i = 0; i < partitions->record_count; i++) {
		const partition_info_t *part = &partitions->partition_array[i];

		if (!xstrcmp(part->name, name))
			return part->nodes;
	}
	die("Slurm has no partition \"%s\"", name);
}

static bool *_select_by_partition(const node_info_msg_t *nodes,
				  const char *names)
{
	partition_info_msg_t *partitions = controller_partitions();
	char *copy = xstrdup(names), *rest = copy, *ranges = NULL;
	bool *selected;

	while (rest) {
		const char *more =
			_partition_nodes(partitions, strsep(&rest, ","));

		if (more && *more)
			xstrfmtcat(ranges, "%s%s", ranges ? "," : "", more);
	}
	selected = hosts_select(nodes, ranges, NULL);
	xfree(ranges);
	xfree(copy);
	slurm_free_partition_info_msg(partitions);
	return selected;
}

static bool _hides_nodes(const node_info_msg_t *nodes)
{
	for (uint32_t i = 0; i < nodes->record_count; i++) {
		if (!nodes->node_array[i].name)
			return true;
	}
	return false;
}

static bool *_select_by_name(const node_info_msg_t *nodes, const char *ranges)
{
	hostlist_ptr unknown = hosts_new(NULL);
	bool *selected = hosts_select(nodes, ranges, unknown);

	if (slurm_hostlist_count(unknown))
		die("Slurm has no node \"%s\"%s", hosts_fold(unknown),
		    _hides_nodes(nodes) ? ", or hides it as CLOUD or FUTURE" :
					  "");
	if (!memchr(selected, true, nodes->record_count))
		die("the host list \"%s\" is empty", ranges);
	slurm_hostlist_destroy(unknown);
	return selected;
}

/* slurmctld may leave it to the client to tell MIXED from ALLOCATED. */
static const char *_state(const node_info_t *node)
{
	uint32_t state = node->node_state;
	uint16_t cpus = compat_node_alloc_cpus(node);

	if (IS_NODE_ALLOCATED(node) && cpus && (cpus < node->cpus_efctv))
		state = (state & NODE_STATE_FLAGS) | NODE_STATE_MIXED;
	return node_state_string(state);
}

static struct node_row _row(const node_info_t *node, time_t now)
{
	struct node_extra reading;
	bool published = node_extra_read(node->extra, &reading);
	struct node_row row = {
		.node = node,
		.state = _state(node),
		.usable_mb = node_usable_mb(node),
		.allocated_mb = compat_node_alloc_mb(node),
		.schedulable_mb = node_is_in_service(node) ?
					  node_unallocated_mb(node) :
					  0,
		/* Zero until slurmd first reports, in some releases. */
		.free_mb = node->slurmd_start_time ? node->free_mem : NO_VAL64,
		.available_mb = published ? reading.available_mb : NO_VAL64,
		.age_seconds =
			published ? avail_sub(now, reading.time) : NO_VAL64,
		.estimated = reading.estimated,
	};

	if (drain_is_for_real_memory(node))
		row.finding = "low-real-memory";
	else if (reading.is_short || drain_is_ours(node))
		row.finding = "memory-short";
	return row;
}

static struct node_row *_load_rows(size_t *count)
{
	node_info_msg_t *nodes = controller_nodes();
	struct node_row *rows = xcalloc(nodes->record_count + 1, sizeof(*rows));
	bool *named = given.nodes ? _select_by_name(nodes, given.nodes) : NULL;
	bool *in_partition =
		given.partitions ?
			_select_by_partition(nodes, given.partitions) :
			NULL;
	time_t now = time(NULL);

	*count = 0;
	for (uint32_t i = 0; i < nodes->record_count; i++) {
		if (nodes->node_array[i].name && (!named || named[i]) &&
		    (!in_partition || in_partition[i]))
			rows[(*count)++] = _row(&nodes->node_array[i], now);
	}
	xfree(named);
	xfree(in_partition);
	return rows;
}

static void _print_json(const struct node_row *rows, size_t count,
			bool consumable)
{
	json_object *root = jsonout_new();
	json_object *list;

	jsonout_bool(root, "memory_consumable", consumable);
	list = jsonout_array(root, "nodes");
	for (const struct node_row *row = rows; row < rows + count; row++) {
		json_object *entry = jsonout_object(list, NULL);

		jsonout_string(entry, "name", row->node->name);
		jsonout_string(entry, "state", row->state);
		jsonout_string(entry, "reason", row->node->reason);
		jsonout_number(entry, "real_memory_mb", row->node->real_memory);
		jsonout_number(entry, "usable_mb", row->usable_mb);
		jsonout_number(entry, "allocated_mb", row->allocated_mb);
		jsonout_number(entry, "schedulable_mb", row->schedulable_mb);
		jsonout_number(entry, "free_mem_mb", row->free_mb);
		jsonout_number(entry, "mem_available_mb", row->available_mb);
		jsonout_number(entry, "mem_available_age_seconds",
			       row->age_seconds);
		jsonout_bool(entry, "mem_available_estimated", row->estimated);
		jsonout_string(entry, "finding", row->finding);
	}
	jsonout_print(root);
}

static enum status _run(const struct invocation *invocation)
{
	enum status status = STATUS_FINE;
	struct node_row *rows;
	size_t count;
	bool consumable;

	if (invocation->operand && given.nodes)
		die("give the nodes either with --nodes or as an argument");
	if (invocation->operand)
		given.nodes = invocation->operand;

	rows = _load_rows(&count);
	consumable = controller_config()->select_type_param & CR_MEMORY;
	for (size_t i = 0; i < count; i++) {
		if (rows[i].finding)
			status = STATUS_FINDINGS;
	}

	if (invocation->json) {
		_print_json(rows, count, consumable);
	} else {
		nodes_print_table(rows, count);
		if (!consumable)
			text_line("SelectTypeParameters lacks _Memory, so "
				  "Slurm does not count what jobs hold.");
	}
	xfree(rows);
	return status;
}

static const struct command_option options[] = {
	{ "partition", 'p', "NAMES", "only the nodes of these partitions",
	  .value = &given.partitions },
	{ "nodes", 'n', "HOSTLIST", "only these nodes", .value = &given.nodes },
	{ 0 },
};

const struct command nodes_command = {
	.name = "nodes",
	.summary = "each node's memory, and which figures the scheduler uses",
	.operand = "HOSTLIST",
	.description = "Show each node's memory: what the scheduler counts, "
		       "beside what the node\n"
		       "reports. Like nodes share a line. MemAvailable comes "
		       "from \"savail probe\".\n",
	.examples = "  savail nodes            every node\n"
		    "  savail nodes -p gpu     the nodes of one partition\n"
		    "  savail nodes 'n[1-16]'  some nodes\n",
	.options = options,
	.run = _run,
};
