/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The findings about memory: whether Slurm counts it, its default and limit. */

#include "avail_options.h"
#include "cmd/check/rules.h"
#include "slurm/node.h"
#include "slurm/site.h"
#include "slurm/stale.h"
#include "slurm/tres.h"
#include "util/hosts.h"
#include "util/node_names.h"

#define UNSET_REAL_MEMORY 1

struct amount {
	uint64_t mb;
	bool per_cpu;
};

/* One partition, with what it inherits from the cluster. */
struct scope {
	const struct model *model;
	const partition_info_t *partition;
	const struct job_spec_site *site;
	struct amount by_default;
	struct amount limit;
	const node_info_t **nodes; /* those that have a RealMemory */
	size_t node_count;
	bool lacks_first_node;
};

static struct amount _amount(uint64_t value)
{
	return (struct amount){ .mb = value & ~MEM_PER_CPU,
				.per_cpu = value & MEM_PER_CPU };
}

static const char *_unit(struct amount amount)
{
	return amount.per_cpu ? "CPU" : "Node";
}

static uint32_t _cpus(const struct scope *scope, const node_info_t *node)
{
	uint32_t most = scope->partition->max_cpus_per_node;

	return (most && (most < node->cpus_efctv)) ? most : node->cpus_efctv;
}

static uint64_t _mb_on_node(const struct scope *scope, struct amount amount,
			    const node_info_t *node)
{
	return avail_mul(amount.mb, amount.per_cpu ? _cpus(scope, node) : 1);
}

static bool _shares_nodes(const struct scope *scope)
{
	uint16_t shares = scope->partition->max_share & ~SHARED_FORCE;

	return shares > (model_selects(scope->model, "linear") ? 1 : 0);
}

/* Whether one job takes all the CPUs of any node, however few it asks for. */
static bool _has_only_single_cpus(const struct scope *scope)
{
	bool by_thread = scope->model->conf->select_type_param & CR_CPU;

	for (size_t i = 0; i < scope->node_count; i++) {
		const node_info_t *node = scope->nodes[i];

		if (node->cpus_efctv > (by_thread ? 1 : MAX(node->threads, 1)))
			return false;
	}
	return scope->node_count;
}

/* The largest default that every node and the limit allow, or UINT64_MAX. */
static uint64_t _fitting_default(const struct scope *scope, bool per_cpu)
{
	uint64_t least = UINT64_MAX;

	for (size_t i = 0; i < scope->node_count; i++) {
		const node_info_t *node = scope->nodes[i];
		uint64_t mb = node_usable_mb(node);

		if (scope->limit.mb && per_cpu)
			mb = MIN(mb, _mb_on_node(scope, scope->limit, node));
		else if (scope->limit.mb) /* which a job of one CPU meets */
			mb = MIN(mb, scope->limit.mb);
		if (per_cpu)
			mb = avail_div(mb, _cpus(scope, node));
		least = MIN(least, MAX(mb, 1));
	}
	return least;
}

static void _cure_default(struct finding *finding, const struct scope *scope,
			  bool per_cpu)
{
	const char *unit = per_cpu ? "CPU" : "Node";
	uint64_t least = _fitting_default(scope, per_cpu);

	if (least == UINT64_MAX)
		finding_cure(finding,
			     "Set a node's usable memory divided by its CPUs",
			     "DefMemPer%s=<MB>", unit);
	else
		finding_cure(finding,
			     "Set what fits every node of the partition",
			     "DefMemPer%s=%" PRIu64, unit, least);
}

/* What DefMemPerCPU has to be once memory counts; UINT64_MAX if no matter. */
static uint64_t _default_needed(const struct scope *scope)
{
	uint64_t mb = _fitting_default(scope, true);
	const struct amount now = scope->by_default;

	return (now.mb ? (now.per_cpu && (now.mb > mb)) :
			 _shares_nodes(scope)) ?
		       mb :
		       UINT64_MAX;
}

static void _check_no_default(struct findings *findings,
			      const struct scope *scope)
{
	struct finding *finding;

	if (scope->by_default.mb || !_shares_nodes(scope))
		return;
	if (!scope->by_default.per_cpu && _has_only_single_cpus(scope) &&
	    ((scope->partition->max_share & ~SHARED_FORCE) == 1))
		return;
	finding = findings_add(findings, "no-default-memory", SEVERITY_WARNING,
			       scope->partition->name, "%s",
			       scope->by_default.per_cpu ?
				       "With DefMemPerCPU=0, a job that names "
				       "no memory is allocated none, whatever "
				       "it uses, and waits for a node on which "
				       "no other job is allocated any." :
				       "With no default memory, or "
				       "DefMemPerNode=0, a one-CPU job that "
				       "names no memory takes all of its "
				       "node's, and the other CPUs stay idle.");
	_cure_default(finding, scope, true);
}

static void _check_large_default(struct findings *findings,
				 const struct scope *scope)
{
	const struct amount amount = scope->by_default;
	const node_info_t *example = NULL;
	hostlist_ptr hosts = hosts_new(NULL);
	struct finding *finding;
	char *product = NULL;

	for (size_t i = 0; i < scope->node_count; i++) {
		const node_info_t *node = scope->nodes[i];

		if (_mb_on_node(scope, amount, node) <= node_usable_mb(node))
			continue;
		example = example ? example : node;
		slurm_hostlist_push_host(hosts, node->name);
	}
	if (!example) {
		slurm_hostlist_destroy(hosts);
		return;
	}

	if (amount.per_cpu)
		xstrfmtcat(product, " x %u CPUs = %" PRIu64 " MB",
			   _cpus(scope, example),
			   _mb_on_node(scope, amount, example));
	if (amount.mb == (INFINITE64 & ~MEM_PER_CPU))
		finding = findings_add(findings, "default-exceeds-node",
				       SEVERITY_WARNING, scope->partition->name,
				       "Slurm takes a default memory of "
				       "UNLIMITED for a huge figure per CPU: "
				       "every job that names no memory is "
				       "refused.");
	else
		finding = findings_add(
			findings, "default-exceeds-node", SEVERITY_WARNING,
			scope->partition->name,
			"DefMemPer%s=%" PRIu64 "%s is more than the %" PRIu64
			" MB usable on %s: a job that %snames no memory is "
			"refused there.",
			_unit(amount), amount.mb, product ? product : "",
			node_usable_mb(example), example->name,
			amount.per_cpu ? "asks for every CPU and " : "");
	finding->nodes = hosts_fold(hosts);
	_cure_default(finding, scope, amount.per_cpu);
	xfree(product);
}

static void _check_gpu_default(struct findings *findings,
			       const struct scope *scope)
{
	static const struct gres any_gpu = { .name = "gpu" };
	uint64_t mb = job_spec_default_mem_per_gpu(scope->site);
	uint64_t fitting_mb = mb, example_gpus = 0;
	const node_info_t *example = NULL;
	hostlist_ptr hosts = hosts_new(NULL);
	struct finding *finding;

	for (size_t i = 0; i < scope->node_count; i++) {
		const node_info_t *node = scope->nodes[i];
		uint64_t gpus = gres_count(node->gres, &any_gpu);

		if (avail_mul(mb, gpus) <= node_usable_mb(node))
			continue;
		if (!example) {
			example = node;
			example_gpus = gpus;
		}
		fitting_mb =
			MIN(fitting_mb, avail_div(node_usable_mb(node), gpus));
		slurm_hostlist_push_host(hosts, node->name);
	}
	if (!example) {
		slurm_hostlist_destroy(hosts);
		return;
	}

	finding = findings_add(
		findings, "default-exceeds-node", SEVERITY_WARNING,
		scope->partition->name,
		"DefMemPerGPU=%" PRIu64 " x %" PRIu64 " GPU%s = %" PRIu64
		" MB is more than the %" PRIu64 " MB usable on %s: a job that "
		"asks for every GPU and names no memory is refused there.",
		mb, example_gpus, (example_gpus == 1) ? "" : "s",
		avail_mul(mb, example_gpus), node_usable_mb(example),
		example->name);
	finding->nodes = hosts_fold(hosts);
	finding_cure(finding, "Set what fits every node of the partition",
		     "DefMemPerGPU=%" PRIu64, MAX(fitting_mb, 1));
}

static void _check_default_against_limit(struct findings *findings,
					 const struct scope *scope)
{
	const struct amount amount = scope->by_default, limit = scope->limit;
	struct finding *finding;

	if (!limit.mb || (amount.mb <= limit.mb) ||
	    (amount.mb == (INFINITE64 & ~MEM_PER_CPU)))
		return;
	finding = findings_add(
		findings, "default-exceeds-limit", SEVERITY_WARNING,
		scope->partition->name,
		"DefMemPer%s=%" PRIu64 " is more than MaxMemPer%s=%" PRIu64
		": a one-CPU job that names no memory %s.",
		_unit(amount), amount.mb, _unit(limit), limit.mb,
		limit.per_cpu ? "is given more CPUs than it asked for" :
				"never starts");
	_cure_default(finding, scope, amount.per_cpu || limit.per_cpu);
}

static bool _observes(const struct model *model)
{
	return model_selects(model, "avail") &&
	       avail_options_parse(model->conf->sched_params, NULL, NULL)
		       .observe;
}

/* The most CPUs by which Slurm multiplies, or zero if that does no harm. */
static uint32_t _max_mem_multiplier(const struct scope *scope)
{
	uint32_t cpus = 0;

	if (!job_spec_max_mem_per_node(scope->site) ||
	    !model_selects(scope->model, "cons_") ||
	    (job_spec_max_mem_taken_over(scope->site) &&
	     !_observes(scope->model)))
		return 0;
	for (size_t i = 0; i < scope->node_count; i++)
		cpus = MAX(cpus, scope->nodes[i]->cpus_efctv);
	return (cpus > 1) ? cpus : 0;
}

/* For a partition's own MaxMemPerNode, or with NULL the cluster's. */
static void _report_max_mem(struct findings *findings, const char *partition,
			    uint64_t limit_mb, uint32_t cpus)
{
	struct finding *finding = findings_add(
		findings, "max-mem-blocks-exclusive", SEVERITY_WARNING,
		partition,
		"Slurm %s checks MaxMemPerNode=%" PRIu64 " against an "
		"exclusive job's per-CPU memory times all of a node's CPUs: on "
		"%u CPUs, one task with --mem-per-cpu=%" PRIu64 " does not "
		"run. cons_avail corrects that %s.",
		savail_series(), limit_mb, cpus, (limit_mb / cpus) + 1,
		release_checks_by_max_cpu_cnt(SLURM_VERSION_NUMBER) ?
			"only without cons_avail_observe" :
			"only from Slurm 24.11");

	finding_cure(finding,
		     "Have such jobs use --mem, or move the limit to a QOS's "
		     "MaxTRESPerNode and set",
		     "MaxMemPerNode=0");
}

/* The partition's nodes with, or without, this much usable memory. */
static char *_nodes_by_size(const struct scope *scope, uint64_t mb, bool alike)
{
	hostlist_ptr hosts = hosts_new(NULL);

	for (size_t i = 0; i < scope->node_count; i++) {
		if ((node_usable_mb(scope->nodes[i]) == mb) == alike)
			slurm_hostlist_push_host(hosts, scope->nodes[i]->name);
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

static void _check_limit(struct findings *findings, const struct scope *scope)
{
	uint64_t first_mb, least_mb = UINT64_MAX, most_mb = 0;
	struct finding *finding;
	bool harmless;
	char *alike;

	for (size_t i = 0; i < scope->node_count; i++) {
		least_mb = MIN(least_mb, node_usable_mb(scope->nodes[i]));
		most_mb = MAX(most_mb, node_usable_mb(scope->nodes[i]));
	}
	if (!scope->limit.mb || scope->lacks_first_node ||
	    (least_mb >= most_mb))
		return;

	first_mb = node_usable_mb(scope->nodes[0]);
	harmless = !scope->limit.per_cpu && (most_mb <= scope->limit.mb);
	finding = findings_add(findings, "mem0-first-node",
			       harmless ? SEVERITY_NOTE : SEVERITY_WARNING,
			       scope->partition->name,
			       "The nodes have from %" PRIu64 " to %" PRIu64
			       " MB usable, "
			       "but Slurm holds --mem=0 against "
			       "MaxMemPer%s=%" PRIu64 " as "
			       "if each had the %" PRIu64 " MB of the first, "
			       "%s. %s",
			       least_mb, most_mb, _unit(scope->limit),
			       scope->limit.mb, first_mb, scope->nodes[0]->name,
			       _mem0_effect(scope, first_mb, most_mb));
	finding->nodes = _nodes_by_size(scope, first_mb, false);
	alike = _nodes_by_size(scope, first_mb, true);
	finding_cure(finding,
		     "Drop the limit, or give each other size of node a "
		     "partition of its own and keep",
		     "Nodes=%s", alike);
	xfree(alike);
}

/* Slurm gives --mem=0 the CPUs for the memory of the partition's first node. */
static void _check_mem0_cpus(struct findings *findings,
			     const struct scope *scope)
{
	uint64_t mb, cpus, most = 0;

	if (!scope->limit.per_cpu || !scope->limit.mb || !scope->node_count ||
	    scope->lacks_first_node)
		return;
	mb = node_usable_mb(scope->nodes[0]);
	cpus = avail_div_up(mb, scope->limit.mb);
	for (size_t i = 0; i < scope->node_count; i++)
		most = MAX(most, _cpus(scope, scope->nodes[i]));
	if (most && (cpus > most))
		finding_cure(
			findings_add(
				findings, "mem0-lacks-cpus", SEVERITY_NOTE,
				scope->partition->name,
				"Slurm refuses every job with --mem=0: under MaxMemPerCPU=%" PRIu64
				" the %" PRIu64 " MB of %s take %" PRIu64
				" CPUs, and no node has more than %" PRIu64 ".",
				scope->limit.mb, mb, scope->nodes[0]->name,
				cpus, most),
			"To allow such jobs, set", "MaxMemPerCPU=%" PRIu64,
			avail_div_up(mb, most));
}

/* For a partition's own SelectTypeParameters, or with NULL the cluster's. */
static void _report_not_consumable(struct findings *findings,
				   const struct model *model,
				   const char *partition, uint16_t cr_type,
				   uint64_t default_mb)
{
	const char *cure =
		(cr_type & CR_CPU) ? "CR_CPU_Memory" : "CR_Core_Memory";
	bool counts_nothing = model_selects(model, "cons_") &&
			      !(cr_type & (CR_CPU | CR_CORE | CR_SOCKET));
	struct finding *finding;

	if (counts_nothing)
		finding = findings_add(
			findings, "memory-not-consumable", SEVERITY_ERROR,
			partition,
			"SelectTypeParameters names nothing to count, not even "
			"memory, and the slurmctld of Slurm %s will not start "
			"with %s. Another release may have a default.",
			savail_series(), model->conf->select_type);
	else
		finding = findings_add(
			findings, "memory-not-consumable", SEVERITY_ERROR,
			partition,
			"SelectTypeParameters lacks \"_Memory\", so Slurm does "
			"not add up the memory of the jobs on a node: three "
			"jobs of 900 MB can run on a node of 1000 MB.");

	if (model_selects(model, "linear"))
		cure = "CR_Memory";
	else if (cr_type & CR_SOCKET)
		cure = "CR_Socket_Memory";
	finding_cure(finding,
		     "Count memory, and keep any other flags of the value",
		     "SelectTypeParameters=%s", cure);
	/* Or each job that names no memory would then take a whole node's. */
	if (default_mb != UINT64_MAX) {
		finding->advice =
			"Count memory, with a default that fits every node, and keep any other flags of the value";
		xstrfmtcat(finding->cure, " DefMemPerCPU=%" PRIu64, default_mb);
	}
}

static void _report_no_real_memory(struct findings *findings, char *nodes)
{
	struct finding *finding = findings_add(findings, "real-memory-unset",
					       SEVERITY_ERROR, NULL,
					       "Without RealMemory Slurm takes "
					       "a node to have 1 MB: it looks "
					       "idle, and refuses even "
					       "--mem=100.");

	finding->nodes = nodes;
	finding_cure(finding,
		     "Set the figure that \"savail probe\" gives on each node",
		     "NodeName=%s RealMemory=<MB>", nodes);
}

/* The partition's nodes without RealMemory go to unset. xfree() its nodes. */
static struct scope _scope(const struct model *model,
			   const partition_info_t *partition,
			   const struct job_spec_site *site, hostlist_ptr unset)
{
	bool *is_member =
		node_names_select(&model->nodes, partition->nodes, NULL);
	struct scope scope = {
		.model = model,
		.partition = partition,
		.site = site,
		.by_default = _amount(job_spec_default_memory(site)),
		.limit = _amount(job_spec_memory_limit(site)),
		.nodes = xcalloc(model->nodes.record_count + 1,
				 sizeof(node_info_t *)),
	};

	for (uint32_t i = 0; i < model->nodes.record_count; i++) {
		const node_info_t *node = &model->nodes.node_array[i];

		if (is_member[i] && (node->real_memory > UNSET_REAL_MEMORY)) {
			scope.nodes[scope.node_count++] = node;
		} else if (is_member[i]) {
			slurm_hostlist_push_host(unset, node->name);
			scope.lacks_first_node |= !scope.node_count;
		}
	}
	xfree(is_member);
	return scope;
}

void check_memory(struct findings *findings, const struct model *model)
{
	uint16_t cr_type = model->conf->select_type_param;
	bool linear = model_selects(model, "linear");
	bool cluster_at_fault = !linear && !model->partitions.record_count &&
				!(cr_type & CR_MEMORY);
	hostlist_ptr unset = hosts_new(NULL);
	uint32_t cpus_under_cluster_limit = 0;
	uint64_t default_mb = UINT64_MAX;

	for (uint32_t i = 0; i < model->partitions.record_count; i++) {
		const partition_info_t *partition =
			&model->partitions.partition_array[i];
		struct job_spec_site site = site_read(model->conf, partition);
		struct scope scope = _scope(model, partition, &site, unset);
		uint32_t cpus = _max_mem_multiplier(&scope);

		if (job_spec_counts_memory(&site)) {
			_check_no_default(findings, &scope);
			_check_large_default(findings, &scope);
			_check_gpu_default(findings, &scope);
		} else if (job_spec_has_own_cr_type(&site)) {
			_report_not_consumable(findings, model, partition->name,
					       partition->cr_type,
					       _default_needed(&scope));
		} else if (!linear || _shares_nodes(&scope)) {
			cluster_at_fault = true;
			default_mb = MIN(default_mb, _default_needed(&scope));
		}
		_check_default_against_limit(findings, &scope);
		_check_limit(findings, &scope);
		_check_mem0_cpus(findings, &scope);
		if (cpus && partition->max_mem_per_cpu)
			_report_max_mem(findings, partition->name,
					scope.limit.mb, cpus);
		else
			cpus_under_cluster_limit =
				MAX(cpus_under_cluster_limit, cpus);
		xfree(scope.nodes);
	}
	if (cpus_under_cluster_limit)
		_report_max_mem(findings, NULL, model->conf->max_mem_per_cpu,
				cpus_under_cluster_limit);
	if (cluster_at_fault)
		_report_not_consumable(findings, model, NULL, cr_type,
				       default_mb);
	if (slurm_hostlist_count(unset))
		_report_no_real_memory(findings, hosts_fold(unset));
	else
		slurm_hostlist_destroy(unset);
}
