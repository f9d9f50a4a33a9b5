/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The finding about --mem=0 under MaxMemPerCPU or MaxMemPerNode. */

#include "check/memory.h"
#include "util/hosts.h"

static const struct model_node *_first_node(const struct scope *scope)
{
	const struct model_node *nodes = scope->model->nodes;
	size_t none = scope->model->node_count, first = none;

	for (size_t i = 0; i < scope->model->node_count; i++) {
		if (scope->partition->has_node[i] &&
		    ((first == none) || (nodes[i].rank < nodes[first].rank)))
			first = i;
	}
	return (first == none) ? NULL : scope_node(scope, first);
}

/* The partition's nodes with, or without, this much usable memory. */
static char *_nodes_by_size(const struct scope *scope, uint64_t mb, bool alike)
{
	hostlist_ptr hosts = hosts_new(NULL);

	for (size_t i = 0; i < scope->model->node_count; i++) {
		const struct model_node *node = scope_node(scope, i);

		if (node && ((model_usable_mb(node) == mb) == alike))
			slurm_hostlist_push_host(hosts, node->name);
	}
	return hosts_fold(hosts);
}

static const char *_mem0_effect(const struct scope *scope, uint64_t first_mb,
				uint64_t most_mb)
{
	if (scope->limit.per_cpu)
		return "The CPUs that such a job must take follow from that "
		       "figure, whichever node it gets.";
	if (first_mb > scope->limit.mb)
		return "So it refuses every such job, whichever node it would "
		       "get.";
	if (most_mb <= scope->limit.mb)
		return "No node is above the limit, so no job is affected yet.";
	if (model_selects(scope->model, "avail"))
		return "So it admits such a job to the larger nodes too, where "
		       "it gets the limit and not all the memory.";
	return "So it admits such a job to the larger nodes too, where it "
	       "holds more than the limit.";
}

void findings_on_limit(struct findings *findings, const struct scope *scope)
{
	const struct model_node *first = _first_node(scope);
	uint64_t first_mb, least_mb = UINT64_MAX, most_mb = 0;
	struct finding *finding;
	bool harmless;
	char *alike;

	if (!scope->limit.mb || !first)
		return;
	for (size_t i = 0; i < scope->model->node_count; i++) {
		const struct model_node *node = scope_node(scope, i);

		if (node) {
			least_mb = MIN(least_mb, model_usable_mb(node));
			most_mb = MAX(most_mb, model_usable_mb(node));
		}
	}
	if (least_mb == most_mb)
		return;

	first_mb = model_usable_mb(first);
	harmless = !scope->limit.per_cpu && (most_mb <= scope->limit.mb);
	finding = findings_add(findings, "mem0-first-node",
			       harmless ? SEVERITY_NOTE : SEVERITY_WARNING,
			       scope->partition);
	finding->nodes = _nodes_by_size(scope, first_mb, false);
	xstrfmtcat(finding->message,
		   "The nodes have from %" PRIu64 " to %" PRIu64 " MB usable, "
		   "but Slurm holds --mem=0 against MaxMemPer%s=%" PRIu64 " as "
		   "if each had the %" PRIu64 " MB of the first, %s. %s",
		   least_mb, most_mb, amount_unit(scope->limit),
		   scope->limit.mb, first_mb, first->name,
		   _mem0_effect(scope, first_mb, most_mb));
	finding->advice = "Drop the limit, or give each other size of node a "
			  "partition of its own and keep";
	alike = _nodes_by_size(scope, first_mb, true);
	xstrfmtcat(finding->cure, "PartitionName=%s Nodes=%s",
		   scope->partition->name, alike);
	xfree(alike);
}
