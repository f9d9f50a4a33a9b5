/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Taking a node out of service while its memory is gone.
 *
 * The count of short probes is kept on the node, in /run/savail/NODE.json, so
 * that it needs no Extra and ends with a reboot. A drain is known for savail's
 * by its reason alone.
 */

#ifndef SAVAIL_DRAIN_H
#define SAVAIL_DRAIN_H

#include "util/compat.h"

enum drain_action {
	DRAIN_NONE,
	DRAIN_COUNTING, /* short, but not yet for long enough */
	DRAIN_DRAINED,
	DRAIN_KEPT, /* savail's drain stays */
	DRAIN_RESUMED,
	DRAIN_FOREIGN /* out of service for another cause: left alone */
};

struct drain_evidence {
	uint64_t available_mb;
	uint64_t jobs_mb; /* what they use, less page cache */
	bool measured; /* not if jobs without a cgroup may explain it */
	uint64_t lost_mb; /* 0 within the tolerance, or if not measured */
};

struct drain_result {
	enum drain_action action;
	unsigned int short_probes; /* in a row, this one included */
};

/* Count this probe, and drain or resume the node if it is time. Or die. */
struct drain_result drain_update(const node_info_t *node,
				 const struct drain_evidence *evidence,
				 unsigned int probes_needed);

/* Whether the node is drained, with the reason that savail gave. */
bool drain_is_ours(const node_info_t *node);

/* Whether slurmctld took the node out for having less than its RealMemory. */
bool drain_is_for_real_memory(const node_info_t *node);

#endif
