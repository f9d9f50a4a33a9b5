/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What `savail probe` measured, concluded and did. */

#ifndef SAVAIL_PROBE_H
#define SAVAIL_PROBE_H

#include "probe/meminfo.h"
#include "slurm/drain.h"
#include "util/findings.h"

struct numa_node {
	unsigned int id;
	uint64_t memory_mb;
};

struct probe {
	/* Measured: */
	const char *host;
	const node_info_t *node;
	struct meminfo memory;
	node_info_t hardware; /* only its cpus, sockets, cores and threads */
	struct numa_node *numa;
	unsigned int numa_count;
	uint64_t tolerance_mb;

	/* Set by probe_judge(): */
	struct drain_evidence evidence;
	char *node_line;
	struct findings findings;

	/* Done: */
	bool published;
	bool drain_asked;
	unsigned int probes_needed;
	struct drain_result drain;
};

/* Set hardware and numa for the whole machine, even inside a job's cpuset. */
void probe_read_hardware(struct probe *probe);

/* Set the measurements against the node's configuration. */
void probe_judge(struct probe *probe);

void probe_print_text(const struct probe *probe);
void probe_print_json(const struct probe *probe);

#endif
