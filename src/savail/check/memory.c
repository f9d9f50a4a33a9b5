/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The findings about memory: whether Slurm counts it, and knows of it. */

#include "check/memory.h"

#include "util/hosts.h"

static struct amount _amount(uint64_t own, uint64_t inherited)
{
	uint64_t value = own ? own : inherited;

	return (struct amount){ .mb = value & ~MEM_PER_CPU,
				.per_cpu = value & MEM_PER_CPU };
}

/* Slurm ignores a partition's SelectTypeParameters under CR_CPU. */
static bool _has_own_parameters(const struct scope *scope)
{
	return scope->partition->cr_type &&
	       (scope->model->cr_type & (CR_CORE | CR_SOCKET));
}

static bool _counts_memory(const struct scope *scope)
{
	return (_has_own_parameters(scope) ? scope->partition->cr_type :
					     scope->model->cr_type) &
	       CR_MEMORY;
}

static const char *_with_memory(const struct model *model, uint16_t cr_type)
{
	if (model_selects(model, "linear"))
		return "CR_Memory";
	if (cr_type & CR_SOCKET)
		return "CR_Socket_Memory";
	return (cr_type & CR_CPU) ? "CR_CPU_Memory" : "CR_Core_Memory";
}

/* For a partition's own SelectTypeParameters, or with NULL the cluster's. */
static void _report_uncounted(struct findings *findings,
			      const struct model *model,
			      const struct model_partition *partition)
{
	uint16_t cr_type = partition ? partition->cr_type : model->cr_type;
	struct finding *finding = findings_add(
		findings, "memory-not-consumable", SEVERITY_ERROR, partition);

	if (model_selects(model, "cons_") &&
	    !(cr_type & (CR_CPU | CR_CORE | CR_SOCKET)))
		finding->message = xstrdup(
			"SelectTypeParameters names nothing to count, not "
			"even memory, and slurmctld will not start.");
	else
		finding->message = xstrdup(
			"SelectTypeParameters lacks \"_Memory\", so Slurm does "
			"not add up the memory of the jobs on a node: three "
			"jobs of 900 MB can run on a node of 1000 MB.");
	finding->advice = "Count memory, and keep any other flags of the value";
	if (partition)
		xstrfmtcat(finding->cure, "PartitionName=%s ", partition->name);
	xstrfmtcat(finding->cure, "SelectTypeParameters=%s",
		   _with_memory(model, cr_type));
}

/* A node in no partition, such as a login node, runs no job. */
static bool _takes_jobs(const struct model *model, size_t node)
{
	for (size_t i = 0; i < model->partition_count; i++) {
		if (model->partitions[i].has_node[node])
			return true;
	}
	return false;
}

static void _check_real_memory(struct findings *findings,
			       const struct model *model)
{
	hostlist_ptr hosts = hosts_new(NULL);
	struct finding *finding;

	for (size_t i = 0; i < model->node_count; i++) {
		if ((model->nodes[i].real_mb <= UNSET_MB) &&
		    _takes_jobs(model, i))
			slurm_hostlist_push_host(hosts, model->nodes[i].name);
	}
	if (!slurm_hostlist_count(hosts)) {
		slurm_hostlist_destroy(hosts);
		return;
	}

	finding = findings_add(findings, "real-memory-unset", SEVERITY_ERROR,
			       NULL);
	finding->nodes = hosts_fold(hosts);
	finding->message =
		xstrdup("Without RealMemory Slurm takes a node to have 1 MB: "
			"it looks idle, and refuses even --mem=100.");
	finding->advice = "Set the figure that \"savail probe\" gives on each "
			  "node";
	xstrfmtcat(finding->cure, "NodeName=%s RealMemory=<MB>",
		   finding->nodes);
}

void findings_on_memory(struct findings *findings, const struct model *model)
{
	bool linear = model_selects(model, "linear");
	bool cluster_at_fault = !linear && !model->partition_count &&
				!(model->cr_type & CR_MEMORY);

	for (size_t i = 0; i < model->partition_count; i++) {
		const struct model_partition *partition = &model->partitions[i];
		const struct scope scope = {
			.model = model,
			.partition = partition,
			.by_default = _amount(partition->default_memory,
					      model->default_memory),
			.limit = _amount(partition->max_memory,
					 model->max_memory),
		};

		if (_counts_memory(&scope)) {
			findings_on_defaults(findings, &scope);
		} else if (_has_own_parameters(&scope)) {
			_report_uncounted(findings, model, partition);
		} else if (!linear || scope_shares_nodes(&scope)) {
			cluster_at_fault = true;
		}
		findings_on_limit(findings, &scope);
	}
	if (cluster_at_fault)
		_report_uncounted(findings, model, NULL);
	_check_real_memory(findings, model);
}
