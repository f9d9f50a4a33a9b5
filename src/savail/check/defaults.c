/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The findings about DefMemPerCPU and DefMemPerNode. */

#include "check/memory.h"
#include "util/hosts.h"

/* Cure with the largest default that every node and the limit allow. */
static void _cure_default(struct finding *finding, const struct scope *scope,
			  struct amount amount)
{
	amount.mb = UINT64_MAX;
	for (size_t i = 0; i < scope->model->node_count; i++) {
		const struct model_node *node = scope_node(scope, i);
		uint64_t mb;

		if (!node)
			continue;
		mb = model_usable_mb(node);
		if (scope->limit.mb)
			mb = MIN(mb,
				 scope_mb_on_node(scope, scope->limit, node));
		if (amount.per_cpu)
			mb = avail_div(mb, scope_cpus(scope, node));
		amount.mb = MIN(amount.mb, MAX(mb, 1));
	}

	xstrfmtcat(finding->cure,
		   "PartitionName=%s DefMemPer%s=", scope->partition->name,
		   amount_unit(amount));
	if (amount.mb == UINT64_MAX) {
		finding->advice = "Set a node's usable memory divided by its "
				  "CPUs";
		xstrcat(finding->cure, "<MB>");
	} else {
		finding->advice = "Set what fits every node of the partition";
		xstrfmtcat(finding->cure, "%" PRIu64, amount.mb);
	}
}

static void _check_no_default(struct findings *findings,
			      const struct scope *scope)
{
	struct finding *finding;

	if (scope->by_default.mb || !scope_shares_nodes(scope))
		return;
	finding = findings_add(findings, "no-default-memory", SEVERITY_WARNING,
			       scope->partition);
	finding->message = xstrdup(
		"With neither DefMemPerCPU nor DefMemPerNode, a one-CPU job "
		"that names no memory takes all of its node's, and the other "
		"CPUs stay idle.");
	_cure_default(finding, scope, (struct amount){ .per_cpu = true });
}

static void _check_large_default(struct findings *findings,
				 const struct scope *scope)
{
	const struct amount amount = scope->by_default;
	const struct model_node *example = NULL;
	hostlist_ptr hosts = hosts_new(NULL);
	struct finding *finding;

	for (size_t i = 0; i < scope->model->node_count; i++) {
		const struct model_node *node = scope_node(scope, i);

		if (!node || (scope_mb_on_node(scope, amount, node) <=
			      model_usable_mb(node)))
			continue;
		example = example ? example : node;
		slurm_hostlist_push_host(hosts, node->name);
	}
	if (!example) {
		slurm_hostlist_destroy(hosts);
		return;
	}

	finding = findings_add(findings, "default-exceeds-node",
			       SEVERITY_WARNING, scope->partition);
	finding->nodes = hosts_fold(hosts);
	xstrfmtcat(finding->message, "DefMemPer%s=%" PRIu64,
		   amount_unit(amount), amount.mb);
	if (amount.per_cpu)
		xstrfmtcat(finding->message, " x %u CPUs = %" PRIu64 " MB",
			   scope_cpus(scope, example),
			   scope_mb_on_node(scope, amount, example));
	xstrfmtcat(finding->message,
		   " is more than the %" PRIu64 " MB usable on %s: a job that "
		   "%snames no memory is refused there.",
		   model_usable_mb(example), example->name,
		   amount.per_cpu ? "asks for every CPU and " : "");
	_cure_default(finding, scope, amount);
}

void findings_on_defaults(struct findings *findings, const struct scope *scope)
{
	_check_no_default(findings, scope);
	_check_large_default(findings, scope);
}
