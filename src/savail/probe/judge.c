/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sets what a probe measured against the node's configuration. */

#include <inttypes.h>
#include <stdlib.h>

#include "slurm/node.h"
#include "probe/probe.h"
#include "util/status.h"

#include "src/common/stepd_api.h"

#define UNSET_REAL_MEMORY 1
#define PERCENT_KEY "node_reg_mem_percent="
#define LOW_MEMORY                                                        \
	"RealMemory=%" PRIu64 " is configured, but the node has %" PRIu64 \
	" MB in all."

void probe_add_finding(struct probe *probe, const char *id, char *message,
		       char *remedy)
{
	if (probe->finding_count == PROBE_MAX_FINDINGS)
		die("too many findings");
	probe->findings[probe->finding_count++] =
		(struct probe_finding){ id, message, remedy };
}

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

static void _judge_real_memory(struct probe *probe)
{
	const node_info_t *node = probe->node;
	uint64_t total = probe->memory.total_mb;

	if (_lacks_real_memory(probe) &&
	    (slurm_conf.conf_flags & CONF_FLAG_OR) &&
	    !drain_is_for_real_memory(node)) {
		probe_add_finding(
			probe, "low-real-memory",
			xstrdup_printf(
				LOW_MEMORY
				" It is not drained for \"Low "
				"RealMemory\" only because of SlurmdParameters="
				"config_overrides, and jobs can be given memory "
				"that it lacks.",
				node->real_memory, total),
			xstrdup_printf(
				"Set RealMemory=%" PRIu64
				" in slurm.conf, and restart Slurm's daemons.",
				total));
	} else if (_lacks_real_memory(probe)) {
		probe_add_finding(
			probe, "low-real-memory",
			xstrdup_printf(LOW_MEMORY
				       " \"Low RealMemory\" compares these "
				       "two; free memory plays no part.",
				       node->real_memory, total),
			xstrdup_printf(
				"Set RealMemory=%" PRIu64
				" in slurm.conf, or accept the difference with "
				"SlurmctldParameters=" PERCENT_KEY "%" PRIu64
				". Then restart Slurm's daemons and resume the "
				"node.",
				total,
				avail_div(100 * total, node->real_memory)));
	} else if (drain_is_for_real_memory(node)) {
		probe_add_finding(
			probe, "stale-low-real-memory",
			xstrdup_printf("The node is out for \"Low "
				       "RealMemory\", but its %" PRIu64
				       " MB now suffice for RealMemory=%" PRIu64
				       ".",
				       total, node->real_memory),
			xstrdup_printf("Restart slurmd, then run: scontrol "
				       "update NodeName=%s State=RESUME",
				       node->name));
	} else if (node->real_memory == UNSET_REAL_MEMORY) {
		probe_add_finding(
			probe, "real-memory-unset",
			xstrdup_printf("RealMemory is not set, so Slurm gives "
				       "out 1 MB of the node's %" PRIu64 ".",
				       total),
			xstrdup_printf("Set RealMemory=%" PRIu64
				       " in slurm.conf.",
				       total));
	}
}

static void _judge_cpus(struct probe *probe)
{
	const struct cpu_layout *layout = &probe->configured;
	unsigned int configured =
		MAX(layout->cpus, layout->sockets * layout->cores_per_socket *
					  layout->threads_per_core);

	if (configured <= probe->hardware.layout.cpus)
		return;
	probe_add_finding(
		probe, "low-cpus",
		xstrdup_printf("%u CPUs are configured, but the node has %u.",
			       configured, probe->hardware.layout.cpus),
		xstrdup_printf("Put this in slurm.conf: %s", probe->node_line));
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

	evidence->available_mb = memory->available_mb;
	evidence->enough =
		avail_sub(usable, memory->available_mb) <= probe->tolerance_mb;
	evidence->is_short = !evidence->enough && !_has_jobs(probe->node);
	if (!evidence->is_short || _lacks_real_memory(probe))
		return;
	probe_add_finding(
		probe, "memory-short",
		xstrdup_printf("No job is on the node, yet only %" PRIu64
			       " MB are available of the %" PRIu64
			       " MB that Slurm gives out. tmpfs and shared "
			       "memory hold %" PRIu64 " MB, huge pages %" PRIu64
			       " MB.",
			       memory->available_mb, usable, memory->shared_mb,
			       memory->huge_pages_mb),
		xstrdup("Remove leftover files and processes. If the system "
			"needs that memory, set it aside with MemSpecLimit."));
}

/* A RealMemory that Slurm accepts is the site's choice, and stays. */
static char *_node_line(const struct probe *probe)
{
	const struct cpu_layout *layout = &probe->hardware.layout;
	uint64_t mb = probe->node->real_memory;

	if ((mb == UNSET_REAL_MEMORY) || _lacks_real_memory(probe))
		mb = probe->memory.total_mb;
	return xstrdup_printf(
		"NodeName=%s CPUs=%u Sockets=%u CoresPerSocket=%u "
		"ThreadsPerCore=%u RealMemory=%" PRIu64,
		probe->node->name, layout->cpus, layout->sockets,
		layout->cores_per_socket, layout->threads_per_core, mb);
}

void probe_judge(struct probe *probe)
{
	probe->configured = (struct cpu_layout){
		.cpus = probe->node->cpus,
		.sockets = probe->node->sockets,
		.cores_per_socket = probe->node->cores,
		.threads_per_core = probe->node->threads,
	};
	probe->node_line = _node_line(probe);
	_judge_real_memory(probe);
	_judge_available(probe);
	_judge_cpus(probe);
}
