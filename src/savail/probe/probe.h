/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What `savail probe` measured, concluded and did. */

#ifndef SAVAIL_PROBE_H
#define SAVAIL_PROBE_H

#include "slurm/drain.h"
#include "probe/hardware.h"
#include "probe/meminfo.h"

#define PROBE_MAX_FINDINGS 4

struct probe_finding {
	const char *id;
	char *message;
	char *remedy;
};

struct probe {
	/* Measured: */
	const char *host;
	const node_info_t *node;
	struct meminfo memory;
	struct hardware hardware;
	uint64_t tolerance_mb;

	/* Set by probe_judge(): */
	struct cpu_layout configured;
	struct drain_evidence evidence;
	char *node_line;
	int finding_count;
	struct probe_finding findings[PROBE_MAX_FINDINGS];

	/* Done: */
	bool published;
	bool drain_asked;
	unsigned int probes_needed;
	struct drain_result drain;
};

/* Set the measurements against the node's configuration. */
void probe_judge(struct probe *probe);

/* Takes over message and remedy, which come from xmalloc(). */
void probe_add_finding(struct probe *probe, const char *id, char *message,
		       char *remedy);

void probe_print_text(const struct probe *probe);
void probe_print_json(const struct probe *probe);

#endif
