/* SPDX-License-Identifier: GPL-2.0-or-later */
/* savail nodes: each node's memory, and which figures the scheduler uses. */

#include "cmd/nodes/table.h"

#include "avail_math.h"
#include "slurm/lost_memory.h"
#include "util/command.h"
#include "util/hosts.h"
#include "util/jsonout.h"
#include "util/node_names.h"
#include "util/text.h"

static struct {
	const char *partitions;
	const char *nodes;
	const char *columns;
} given;

/* Over the nodes that are shown. */
struct summary {
	uint64_t stranded_nodes;
	uint64_t stranded_cpus;
	uint64_t stranded_gpus;
	uint64_t nodes_with_hidden_jobs;
	bool has_gpus;
	bool has_findings;
};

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

static bool *_select_by_partition(const struct cluster_state *cluster,
				  const char *names)
{
	char *copy = xstrdup(names), *rest = copy, *ranges = NULL;
	bool *selected;

	while (rest) {
		const char *more = _partition_nodes(cluster->partitions,
						    strsep(&rest, ","));

		if (more && *more)
			xstrfmtcat(ranges, "%s%s", ranges ? "," : "", more);
	}
	selected = node_names_select(cluster->nodes, ranges, NULL);
	xfree(ranges);
	xfree(copy);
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
	bool *selected = node_names_select(nodes, ranges, unknown);

	if (slurm_hostlist_count(unknown))
		die("Slurm has no node \"%s\"%s", hosts_fold(unknown),
		    _hides_nodes(nodes) ? ", or hides it as CLOUD or FUTURE" :
					  "");
	if (!memchr(selected, true, nodes->record_count))
		die("the host list \"%s\" is empty", ranges);
	slurm_hostlist_destroy(unknown);
	return selected;
}

/* Move the rows that were asked for to the front, and count them. */
static size_t _select(const struct cluster_state *cluster,
		      struct node_row *rows)
{
	const node_info_msg_t *nodes = cluster->nodes;
	bool *named = given.nodes ? _select_by_name(nodes, given.nodes) : NULL;
	bool *in_partition =
		given.partitions ?
			_select_by_partition(cluster, given.partitions) :
			NULL;
	size_t count = 0;

	for (uint32_t i = 0; i < nodes->record_count; i++) {
		if (rows[i].node && (!named || named[i]) &&
		    (!in_partition || in_partition[i]))
			rows[count++] = rows[i];
	}
	xfree(named);
	xfree(in_partition);
	return count;
}

static struct summary _summarize(const struct node_row *rows, size_t count)
{
	struct summary summary = { 0 };

	for (const struct node_row *row = rows; row < rows + count; row++) {
		summary.has_findings |= (row->finding != NULL);
		summary.has_gpus |= (row->gpus > 0);
		summary.nodes_with_hidden_jobs += row->has_hidden_jobs;
		if (!row->stranded)
			continue;
		summary.stranded_nodes++;
		summary.stranded_cpus += row->idle_cpus;
		summary.stranded_gpus =
			avail_add(summary.stranded_gpus, row->idle_gpus);
	}
	return summary;
}

static void _fill_node(json_object *entry, size_t index, const void *rows)
{
	const struct node_row *row = (const struct node_row *) rows + index;
	json_object *jobs;

	jsonout_string(entry, "name", row->node->name);
	jsonout_string(entry, "state", row->state);
	jsonout_string(entry, "reason", row->node->reason);
	jsonout_number(entry, "real_memory_mb", row->real_mb);
	jsonout_number(entry, "usable_mb", row->usable_mb);
	jsonout_number(entry, "allocated_mb", row->allocated_mb);
	jsonout_number(entry, "lost_mb", row->lost_mb);
	jsonout_string(entry, "extra_obstacle", row->extra_obstacle);
	jsonout_number(entry, "schedulable_mb", row->schedulable_mb);
	jsonout_number(entry, "free_mem_mb", row->free_mb);
	jsonout_number(entry, "mem_available_mb", row->available_mb);
	jsonout_number(entry, "mem_available_age_seconds", row->age_seconds);
	jsonout_string(entry, "finding", row->finding);
	jsonout_number(entry, "cpus", row->cpus);
	jsonout_number(entry, "idle_cpus", row->idle_cpus);
	jsonout_number(entry, "gpus", row->gpus);
	jsonout_number(entry, "idle_gpus", row->idle_gpus);
	jsonout_bool(entry, "stranded", row->stranded);
	jsonout_bool(entry, "exclusive", row->exclusive);
	jsonout_bool(entry, "reserved", row->reserved);
	jsonout_string(entry, "reservation", row->reservation);
	jsonout_bool(entry, "has_hidden_jobs", row->has_hidden_jobs);
	jobs = jsonout_array(entry, "jobs");
	for (uint64_t i = 0; i < row->job_count; i++)
		jsonout_number(jobs, NULL, row->jobs[i].job->job_id);
}

static void _print_json(const struct node_row *rows, size_t count,
			const struct summary *summary, bool consumable,
			bool live_memory)
{
	json_object *root = jsonout_new();
	json_object *stranded;

	jsonout_bool(root, "memory_consumable", consumable);
	jsonout_bool(root, "live_memory", live_memory);
	stranded = jsonout_object(root, "stranded");
	jsonout_number(stranded, "nodes", summary->stranded_nodes);
	jsonout_number(stranded, "cpus", summary->stranded_cpus);
	jsonout_number(stranded, "gpus", summary->stranded_gpus);
	jsonout_lazy_array(root, "nodes", count, _fill_node, rows);
	jsonout_print(root);
}

static void _print_count(uint64_t count, const char *noun)
{
	text_print("%" PRIu64 " %s%s", count, noun, (count == 1) ? "" : "s");
}

static void _print_summary(const struct summary *summary, bool consumable)
{
	if (summary->nodes_with_hidden_jobs) {
		text_print("PrivateData hides jobs on ");
		_print_count(summary->nodes_with_hidden_jobs, "node");
		text_line(". ALLOC counts them; JOBS does not, and");
		text_line("SCHED is too high where one of them is exclusive.");
	}
	if (!consumable) {
		text_line("SelectTypeParameters lacks _Memory, so Slurm does "
			  "not count what jobs hold.");
		return;
	}
	if (!summary->stranded_nodes) {
		text_line("Stranded: no idle CPU%s is on a node with no memory "
			  "left.",
			  summary->has_gpus ? " or GPU" : "");
		return;
	}
	text_print("Stranded: ");
	_print_count(summary->stranded_cpus, "idle CPU");
	if (summary->has_gpus) {
		text_print(" and ");
		_print_count(summary->stranded_gpus, "idle GPU");
	}
	text_print(", on ");
	_print_count(summary->stranded_nodes, "node");
	text_line(" with no memory left.");
}

static enum exit_status _run(const struct invocation *invocation)
{
	static struct cluster_state cluster;
	static struct node_row *rows;
	struct summary summary;
	size_t count;
	bool consumable;

	if (invocation->operand && given.nodes)
		die("give the nodes either with --nodes or as an argument");
	if (invocation->operand)
		given.nodes = invocation->operand;
	nodes_choose_columns(given.columns);

	cluster = cluster_load();
	rows = node_rows_read(&cluster);
	count = _select(&cluster, rows);
	summary = _summarize(rows, count);
	consumable = cluster.config->select_type_param & CR_MEMORY;

	if (invocation->json) {
		_print_json(rows, count, &summary, consumable,
			    lost_memory_counts(&cluster));
	} else {
		nodes_print_table(rows, count);
		_print_summary(&summary, consumable);
	}
	return summary.has_findings ? EXIT_FINDINGS : EXIT_FINE;
}

static const struct command_option options[] = {
	{ "partition", 'p', "NAMES", "only the nodes of these partitions",
	  .value = &given.partitions },
	{ "nodes", 'n', "HOSTLIST", "only these nodes", .value = &given.nodes },
	{ "output", 'o', "COLUMNS", "these columns; with + first, add them",
	  .value = &given.columns },
	{ 0 },
};

const struct command nodes_command = {
	.name = "nodes",
	.summary = "each node's memory, and which figures the scheduler uses",
	.operand = "HOSTLIST",
	.description = "Show each node's memory: what the scheduler counts, "
		       "beside what the node\n"
		       "reports. Like nodes share a line. MemAvailable comes "
		       "from \"savail probe\".\n"
		       "The last line counts the idle CPUs and GPUs on nodes "
		       "with no memory left.\n\n"
		       "Default columns: NODES STATE MEMORY REAL USABLE ALLOC "
		       "SCHED FREEMEM AVAIL AGE\n"
		       "Other columns:   CPUS IDLECPUS GPUS IDLEGPUS JOBS "
		       "JOBIDS LOST\n",
	.examples = "  savail nodes            every node\n"
		    "  savail nodes -p gpu     the nodes of one partition\n"
		    "  savail nodes 'n[1-16]'  some nodes\n"
		    "  savail nodes -o +idlecpus,idlegpus,jobs\n",
	.options = options,
	.run = _run,
};
