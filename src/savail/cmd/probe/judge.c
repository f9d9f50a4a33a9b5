/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sets what a probe measured against the node's configuration. */

#include <inttypes.h>
#include <stdlib.h>

#include "cmd/probe/judge.h"
#include "slurm/node.h"

#define UNSET_REAL_MEMORY 1
#define PERCENT_KEY "node_reg_mem_percent="

/* A kernel or firmware update takes a few percent; more is a fault. */
#define PLAUSIBLE_PERCENT 90
#define HEADROOM_PERCENT 5
#define MAX_HEADROOM_MB 8192

/* A RealMemory that leaves the system room, unless MemSpecLimit does. */
static uint64_t _advised_mb(const struct probe *probe)
{
	uint64_t headroom = avail_min(probe->limit_mb * HEADROOM_PERCENT / 100,
				      MAX_HEADROOM_MB);

	return probe->limit_mb -
	       avail_sub(headroom, probe->node->mem_spec_limit);
}

static char *_real_memory_advice(const struct probe *probe)
{
	uint64_t mb = _advised_mb(probe);

	return xstrdup_printf(
		"Set RealMemory=%" PRIu64
		" in slurm.conf, which leaves the system %" PRIu64 " MB.",
		mb, probe->limit_mb - mb + probe->node->mem_spec_limit);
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

static void _report_low_real_memory(struct probe *probe)
{
	uint64_t total = probe->memory.total_mb;
	uint64_t real = probe->node->real_memory;
	bool overridden = (slurm_conf.conf_flags & CONF_FLAG_OR) &&
			  !drain_is_for_real_memory(probe->node);
	uint64_t percent = avail_div(100 * total, real);
	char *advice = _real_memory_advice(probe);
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

	if (percent < PLAUSIBLE_PERCENT)
		xstrfmtcat(
			advice,
			" But first look for failed memory: the node has only %" PRIu64
			"%% of what is configured.",
			percent);
	else if (!overridden)
		xstrfmtcat(
			advice,
			" Or accept the difference with SlurmctldParameters=" PERCENT_KEY
			"%" PRIu64
			". That holds for every node, and jobs can then be given memory that a node lacks.",
			percent);
	xstrfmtcat(advice, " Then restart Slurm's daemons%s.",
		   overridden ? "" : " and resume the node");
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
				       probe->limit_mb);
		finding->advice = _real_memory_advice(probe);
	}
}

static bool _exceeds_container(const struct probe *probe)
{
	return probe_is_in_container(probe) &&
	       (node_usable_mb(probe->node) > probe->limit_mb);
}

static void _judge_container(struct probe *probe)
{
	struct finding *finding;

	if (!_exceeds_container(probe))
		return;
	finding = findings_add(
		&probe->findings, "container-limit", SEVERITY_NONE, NULL,
		"Slurm gives out %" PRIu64
		" MB, but the node is a container that is limited to %" PRIu64
		" MB. slurmd sees only the host's %" PRIu64 " MB.",
		node_usable_mb(probe->node), probe->limit_mb,
		probe->memory.total_mb);
	finding->advice = _real_memory_advice(probe);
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

static void _judge_loss(struct probe *probe)
{
	const struct drain_evidence *evidence = &probe->evidence;
	const struct holders *holders = &probe->holders;
	struct finding *finding;
	char *jobs, *unnamed = NULL;

	if (!evidence->lost_mb || _lacks_real_memory(probe) ||
	    _exceeds_container(probe))
		return;
	jobs = probe->has_jobs ? xstrdup_printf("Jobs use %" PRIu64 " MB",
						evidence->jobs_mb) :
				 xstrdup("No job is on the node");
	if (holders->other_mb > evidence->lost_mb / 2)
		unnamed = xstrdup_printf(
			" The kernel does not say what holds another %" PRIu64
			" MB: a driver may, or a file system's own cache, such as ZFS's.",
			holders->other_mb);
	finding = findings_add(
		&probe->findings, "memory-short", SEVERITY_NONE, NULL,
		"%s, yet only %" PRIu64 " MB are available of the %" PRIu64
		" MB that Slurm gives out: %" PRIu64
		" MB are lost. Outside jobs, tmpfs and shared memory hold %" PRIu64
		" MB, huge pages %" PRIu64 " MB, the kernel's slab %" PRIu64
		" MB and other processes %" PRIu64 " MB.%s",
		jobs, evidence->available_mb, node_usable_mb(probe->node),
		evidence->lost_mb, holders->tmpfs_mb, holders->huge_pages_mb,
		holders->slab_mb, holders->processes_mb,
		unnamed ? unnamed : "");
	xfree(unnamed);
	xfree(jobs);
	finding->advice = "Remove leftover files and processes. If the system "
			  "needs that memory, set it aside with MemSpecLimit.";
}

/* A RealMemory that Slurm accepts is the site's choice, and stays. */
static char *_node_line(const struct probe *probe)
{
	const node_info_t *hardware = &probe->hardware;
	uint64_t mb = probe->node->real_memory;

	if ((mb == UNSET_REAL_MEMORY) || _lacks_real_memory(probe) ||
	    _exceeds_container(probe))
		mb = _advised_mb(probe);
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
	_judge_container(probe);
	_judge_loss(probe);
	_judge_cpus(probe);
}
