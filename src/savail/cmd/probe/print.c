/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The report of `savail probe`, as text and as JSON. */

#include <inttypes.h>

#include "cmd/probe/print.h"
#include "slurm/node.h"
#include "util/text.h"

#define TEXT_WIDTH 78

static const struct {
	const char *id;
	const char *text;
} actions[] = {
	[DRAIN_NONE] = { "none", "No cause to drain the node." },
	[DRAIN_COUNTING] = { "counting", "Not drained yet." },
	[DRAIN_DRAINED] = { "drained", "Drained the node." },
	[DRAIN_KEPT] = { "kept", "The node stays drained." },
	[DRAIN_RESUMED] = { "resumed",
			    "The memory is back: resumed the node." },
	[DRAIN_FOREIGN] = { "left-alone", "The node is out of service for "
					  "another cause: left alone." },
};

static void _print_pair(const char *label, uint64_t measured,
			uint64_t configured)
{
	text_line("%-18s%10" PRIu64 "%12" PRIu64, label, measured, configured);
}

static void _print_figures(const struct probe *probe)
{
	const node_info_t *have = &probe->hardware, *want = probe->node;
	const struct meminfo *memory = &probe->memory;

	text_paint(COLOUR_BOLD, "%28s%12s", "MEASURED", "CONFIGURED");
	text_newline();
	_print_pair("CPUs", have->cpus, want->cpus);
	_print_pair("Sockets", have->sockets, want->sockets);
	_print_pair("Cores per socket", have->cores, want->cores);
	_print_pair("Threads per core", have->threads, want->threads);
	text_line("%-18s%10" PRIu64 "%12" PRIu64 "  RealMemory", "MemTotal",
		  memory->total_mb, probe->node->real_memory);
	for (unsigned int i = 0; i < probe->numa_count; i++)
		text_line("  NUMA node %-6u%10" PRIu64, probe->numa[i].id,
			  probe->numa[i].memory_mb);
	text_line("%-18s%10" PRIu64, "MemAvailable", memory->available_mb);
	text_line("%-18s%10" PRIu64, "  free (FreeMem)", memory->free_mb);
	text_line("%-18s%10" PRIu64, "  page cache", memory->cache_mb);
	if (memory->zfs_cache_mb)
		text_line("%-18s%10" PRIu64, "ZFS can give back",
			  memory->zfs_cache_mb);
	if (probe_is_in_container(probe)) {
		text_line("%-18s%10" PRIu64, "Container's limit",
			  probe->limit_mb);
		text_line("%-18s%10" PRIu64, "  available",
			  probe->evidence.available_mb);
	}
}

static void _print_loss(const struct probe *probe)
{
	const struct drain_evidence *evidence = &probe->evidence;

	if (probe->knows_jobs)
		text_line("%-18s%10" PRIu64, "Used by jobs", evidence->jobs_mb);
	text_line("%-18s%10" PRIu64 "%12" PRIu64
		  "  usable, give or take %" PRIu64,
		  probe->knows_jobs ? "There for jobs" : "Left for jobs",
		  evidence->available_mb + evidence->jobs_mb,
		  node_usable_mb(probe->node), probe->tolerance_mb);
	if (evidence->measured)
		text_line("%-18s%10" PRIu64, "Lost", evidence->lost_mb);
}

static void _print_healthy(const struct probe *probe)
{
	text_paint(COLOUR_GREEN, "The node is healthy.");
	if (!probe->evidence.measured)
		text_print(
			" But its jobs have no memory cgroup, so lost memory\ncan be measured only when it is idle.");
	else if (probe->memory.cache_mb)
		text_print(" Jobs get the %" PRIu64
			   " MB of page cache as they need it.",
			   probe->memory.cache_mb);
	text_newline();
	text_newline();
}

void probe_print_text(const struct probe *probe)
{
	const node_info_t *node = probe->node;

	text_line("Node %s (%s), measured on host %s. Memory is in MB.",
		  node->name, node_state_string(node->node_state), probe->host);
	if (node->reason)
		text_line("Reason: %s", node->reason);
	text_newline();
	_print_figures(probe);
	_print_loss(probe);
	text_newline();
	findings_print(&probe->findings, TEXT_WIDTH);
	if (!probe->findings.count)
		_print_healthy(probe);
	text_line("For slurm.conf, followed by the node's other keys:");
	text_line("  %s", probe->node_line);

	if (probe->published || probe->unchanged || probe->drain_asked)
		text_newline();
	if (probe->published)
		text_line("Published the reading in Extra.");
	if (probe->unchanged)
		text_line("Nothing has changed, so Extra was not written.");
	if (probe->drain.short_probes)
		text_print("Short at %u of %u probes. ",
			   probe->drain.short_probes, probe->probes_needed);
	if (probe->drain_asked)
		text_line("%s", actions[probe->drain.action].text);
}

static void _add_layout(json_object *object, const node_info_t *node)
{
	jsonout_number(object, "cpus", node->cpus);
	jsonout_number(object, "sockets", node->sockets);
	jsonout_number(object, "cores_per_socket", node->cores);
	jsonout_number(object, "threads_per_core", node->threads);
}

static void _add_measured(json_object *root, const struct probe *probe)
{
	const struct meminfo *memory = &probe->memory;
	json_object *list;

	jsonout_number(root, "mem_total_mb", memory->total_mb);
	jsonout_number(root, "mem_available_mb", memory->available_mb);
	jsonout_number(root, "mem_free_mb", memory->free_mb);
	jsonout_number(root, "page_cache_mb", memory->cache_mb);
	jsonout_number(root, "zfs_cache_mb", memory->zfs_cache_mb);
	jsonout_number(root, "shared_mb", memory->shared_mb);
	jsonout_number(root, "huge_pages_mb", memory->huge_pages_mb);
	_add_layout(root, &probe->hardware);
	list = jsonout_array(root, "numa_nodes");
	for (unsigned int i = 0; i < probe->numa_count; i++) {
		const struct numa_node *numa = &probe->numa[i];
		json_object *entry = jsonout_object(list, NULL);

		jsonout_number(entry, "id", numa->id);
		jsonout_number(entry, "memory_mb", numa->memory_mb);
	}
}

/* A figure, or null. */
static void _add_if(json_object *object, const char *key, bool known,
		    uint64_t value)
{
	jsonout_number(object, key, known ? value : NO_VAL64);
}

static void _add_loss(json_object *root, const struct probe *probe)
{
	const struct drain_evidence *evidence = &probe->evidence;
	const struct holders *holders = &probe->holders;
	json_object *part;

	_add_if(root, "container_limit_mb", probe_is_in_container(probe),
		probe->limit_mb);
	_add_if(root, "cgroup_version", probe->cgroup_version,
		probe->cgroup_version);
	_add_if(root, "jobs_mb", probe->knows_jobs, evidence->jobs_mb);
	_add_if(root, "lost_mb", evidence->measured, evidence->lost_mb);
	if (!probe->knows_jobs) {
		jsonout_null(root, "outside_jobs");
		return;
	}
	part = jsonout_object(root, "outside_jobs");
	jsonout_number(part, "tmpfs_mb", holders->tmpfs_mb);
	jsonout_number(part, "huge_pages_mb", holders->huge_pages_mb);
	jsonout_number(part, "slab_mb", holders->slab_mb);
	jsonout_number(part, "processes_mb", holders->processes_mb);
	jsonout_number(part, "other_mb", holders->other_mb);
}

void probe_print_json(const struct probe *probe)
{
	const node_info_t *node = probe->node;
	json_object *root = jsonout_new();
	json_object *part;

	jsonout_string(root, "node", node->name);
	jsonout_string(root, "host", probe->host);
	jsonout_string(root, "state", node_state_string(node->node_state));
	jsonout_string(root, "reason", node->reason);
	_add_measured(root, probe);
	_add_loss(root, probe);

	part = jsonout_object(root, "configured");
	jsonout_number(part, "real_memory_mb", node->real_memory);
	jsonout_number(part, "usable_mb", node_usable_mb(node));
	_add_layout(part, node);

	jsonout_number(root, "tolerance_mb", probe->tolerance_mb);
	jsonout_string(root, "node_line", probe->node_line);
	findings_to_json(&probe->findings, root);
	jsonout_bool(root, "published", probe->published);
	if (probe->drain_asked) {
		part = jsonout_object(root, "drain");
		jsonout_string(part, "action", actions[probe->drain.action].id);
		jsonout_number(part, "short_probes", probe->drain.short_probes);
	} else {
		jsonout_null(root, "drain");
	}
	jsonout_print(root);
}
