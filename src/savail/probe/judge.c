/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sets what a probe measured against the node's configuration. */

#include <inttypes.h>
#include <stdlib.h>

#include "probe/probe.h"
#include "slurm/node.h"

#include "src/common/stepd_api.h"

#define UNSET_REAL_MEMORY 1
#define PERCENT_KEY "node_reg_mem_percent="

/* How much of its RealMemory a node must have for slurmctld to accept it. */
static double _required_percent(const node_info_t *node)
{
	const char *key = xstrcasestr(slurm_conf.slurmctld_params, PERCENT_KEY);

	if (key)
		return strtod(key + strlen(PERCENT_KEY), NULL);
	return IS_NODE_CLOUD(node) ? 90 : 100;
}

static bool _lacks_real_memory(const struct probe *probe)
{
	return (100 * (double) probe->memory.total_mb) <
	       (_required_percent(probe->node) *
		(double) probe->node->real_memory);
}

static void _report_low_real_memory(struct probe *probe)
{
	uint64_t total = probe->memory.total_mb;
	uint64_t real = probe->node->real_memory;
	bool overridden = (slurm_conf.conf_flags & CONF_FLAG_OR) &&
			  !drain_is_for_real_memory(probe->node);
	char *advice = xstrdup_printf("Set RealMemory=%" PRIu64 " in "
				      "slurm.conf, ",
				      total);
	struct finding *finding = findings_add(
		&probe->findings, "low-real-memory", SEVERITY_NONE, NULL,
		"RealMemory=%" PRIu64 " is configured, but the node has "
		"%" PRIu64 " MB in all. %s",
		real, total,
		overridden ? "It is not drained for \"Low RealMemory\" only "
			     "because of SlurmdParameters=config_overrides, "
			     "and jobs can be given memory that it lacks." :
			     "\"Low RealMemory\" compares these two; free "
			     "memory plays no part.");

	if (overridden)
		xstrcat(advice, "and restart Slurm's daemons.");
	else
		xstrfmtcat(advice,
			   "or accept the difference with "
			   "SlurmctldParameters=" PERCENT_KEY "%" PRIu64
			   ". Then restart Slurm's daemons and resume the "
			   "node.",
			   avail_div(100 * total, real));
	finding->advice = advice;
}

static void _judge_real_memory(struct probe *probe)
{
	const node_info_t *node = probe->node;
	uint64_t total = probe->memory.total_mb;
	struct finding *finding;

	if (_lacks_real_memory(probe)) {
		_report_low_real_memory(probe);
	} else if (drain_is_for_real_memory(node)) {
		finding =
			findings_add(&probe->findings, "stale-low-real-memory",
				     SEVERITY_NONE, NULL,
				     "The node is out for \"Low RealMemory\", "
				     "but its %" PRIu64 " MB now suffice for "
				     "RealMemory=%" PRIu64 ".",
				     total, node->real_memory);
		finding->advice = xstrdup_printf("Restart slurmd, then run: "
						 "scontrol update NodeName=%s "
						 "State=RESUME",
						 node->name);
	} else if (node->real_memory == UNSET_REAL_MEMORY) {
		finding = findings_add(&probe->findings, "real-memory-unset",
				       SEVERITY_NONE, NULL,
				       "RealMemory is not set, so Slurm gives "
				       "out 1 MB of the node's %" PRIu64 ".",
				       total);
		finding->advice = xstrdup_printf(
			"Set RealMemory=%" PRIu64 " in slurm.conf.", total);
	}
}

static void _judge_cpus(struct probe *probe)
{
	const node_info_t *node = probe->node;
	uint64_t configured =
		avail_max(node->cpus, (uint64_t) node->sockets * node->cores *
					      node->threads);
	struct finding *finding;

	if (configured <= probe->hardware.cpus)
		return;
	finding =
		findings_add(&probe->findings, "low-cpus", SEVERITY_NONE, NULL,
			     "%" PRIu64 " CPUs are configured, but the node "
			     "has %u.",
			     configured, probe->hardware.cpus);
	finding->advice =
		xstrdup_printf("Put this in slurm.conf: %s", probe->node_line);
}

/* Slurm may call a node idle whose jobs are suspended; their steps remain. */
static bool _has_jobs(const node_info_t *node)
{
	__typeof__(stepd_available(NULL, NULL)) steps;
	bool has_steps;

	if (IS_NODE_ALLOCATED(node) || IS_NODE_MIXED(node) ||
	    IS_NODE_COMPLETING(node))
		return true;
	steps = stepd_available(NULL, node->name);
	has_steps = steps && list_count(steps);
	FREE_NULL_LIST(steps);
	return has_steps;
}

static void _judge_available(struct probe *probe)
{
	struct drain_evidence *evidence = &probe->evidence;
	const struct meminfo *memory = &probe->memory;
	uint64_t usable = node_usable_mb(probe->node);
	struct finding *finding;

	evidence->available_mb = memory->available_mb;
	evidence->enough =
		avail_sub(usable, memory->available_mb) <= probe->tolerance_mb;
	evidence->is_short = !evidence->enough && !_has_jobs(probe->node);
	if (!evidence->is_short || _lacks_real_memory(probe))
		return;
	finding = findings_add(
		&probe->findings, "memory-short", SEVERITY_NONE, NULL,
		"No job is on the node, yet only %" PRIu64 " MB are available "
		"of the %" PRIu64
		" MB that Slurm gives out. tmpfs and shared memory hold "
		"%" PRIu64 " MB, huge pages %" PRIu64 " MB.",
		memory->available_mb, usable, memory->shared_mb,
		memory->huge_pages_mb);
	finding->advice = "Remove leftover files and processes. If the system "
			  "needs that memory, set it aside with MemSpecLimit.";
}

/* A RealMemory that Slurm accepts is the site's choice, and stays. */
static char *_node_line(const struct probe *probe)
{
	const node_info_t *hardware = &probe->hardware;
	uint64_t mb = probe->node->real_memory;

	if ((mb == UNSET_REAL_MEMORY) || _lacks_real_memory(probe))
		mb = probe->memory.total_mb;
	return xstrdup_printf("NodeName=%s CPUs=%u Sockets=%u "
			      "CoresPerSocket=%u "
			      "ThreadsPerCore=%u RealMemory=%" PRIu64,
			      probe->node->name, hardware->cpus,
			      hardware->sockets, hardware->cores,
			      hardware->threads, mb);
}

void probe_judge(struct probe *probe)
{
	probe->node_line = _node_line(probe);
	_judge_real_memory(probe);
	_judge_available(probe);
	_judge_cpus(probe);
}
