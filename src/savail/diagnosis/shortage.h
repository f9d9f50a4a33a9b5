/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The words for what a job lacks on one node. Memory is in MB. */

#ifndef SAVAIL_DIAGNOSIS_SHORTAGE_H
#define SAVAIL_DIAGNOSIS_SHORTAGE_H

#include <stdbool.h>
#include <stdint.h>

struct shortage {
	const char *node;
	const char *unit; /* "MB", "CPU", "GPU", or the name of another GRES */
	const char *type; /* of a GRES; may be NULL or empty */
	uint64_t needed, usable, allocated;
	bool lasting; /* the node has too little even when it is idle */
	const char *bound; /* what usable is about, if not the whole node */
	uint64_t lost_mb;
	uint32_t cores_on_each; /* with the unit "socket" */
};

/* Such as "it needs 2 GPUs on n1, which has 1 unallocated". xfree() it. */
char *shortage_words(const struct shortage *shortage);

#endif
