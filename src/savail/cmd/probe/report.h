/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What `savail probe` measured, concluded and did. */

#ifndef SAVAIL_PROBE_REPORT_H
#define SAVAIL_PROBE_REPORT_H

#include "cmd/probe/meminfo.h"
#include "slurm/drain.h"
#include "util/findings.h"

struct numa_node {
	unsigned int id;
	uint64_t memory_mb;
};

/* What is neither available nor a job's. */
struct holders {
	uint64_t tmpfs_mb;
	uint64_t huge_pages_mb;
	uint64_t slab_mb;
	uint64_t processes_mb;
	uint64_t other_mb; /* that meminfo does not name, such as ZFS's c_min */
};

struct probe {
	/* Measured: */
	const char *host;
	const node_info_t *node;
	node_info_t hardware; /* only its cpus, sockets, cores and threads */
	struct numa_node *numa;
	unsigned int numa_count;
	uint64_t tolerance_mb;

	/* Set by probe_measure_loss(): */
	struct meminfo memory;
	uint64_t limit_mb; /* MemTotal, or a container's lower limit */
	unsigned int cgroup_version; /* or 0 */
	bool has_jobs;
	bool knows_jobs; /* how much they use */
	struct drain_evidence evidence;
	struct holders holders;

	/* Set by probe_judge(): */
	char *node_line;
	struct findings findings;

	/* Done: */
	bool published;
	bool unchanged; /* so not published */
	bool drain_asked;
	unsigned int probes_needed;
	struct drain_result drain;
};

static inline bool probe_is_in_container(const struct probe *probe)
{
	return probe->limit_mb < probe->memory.total_mb;
}

#endif
