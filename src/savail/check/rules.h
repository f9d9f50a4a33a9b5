/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is wrong with a configuration. Findings last until the exit. */

#ifndef SAVAIL_CHECK_FINDINGS_H
#define SAVAIL_CHECK_FINDINGS_H

#include "check/model.h"

enum severity {
	SEVERITY_ERROR,
	SEVERITY_WARNING,
	SEVERITY_NOTE,
	SEVERITY_COUNT
};

struct finding {
	const char *id; /* scripts rely on it: never change one */
	enum severity severity;
	const char *partition; /* NULL if it concerns the cluster */
	char *nodes; /* a host range, or NULL */
	char *message; /* what will happen */
	const char *advice; /* leads up to the cure */
	char *cure; /* a line of slurm.conf, less the keys that stay */
};

struct findings {
	struct finding *items;
	size_t count;
};

/* The gravest first, and then by id and partition. */
struct findings findings_of(const struct model *model);

/* For the rules. The result is valid until the next call. */
struct finding *findings_add(struct findings *findings, const char *id,
			     enum severity severity,
			     const struct model_partition *partition);

/* The rules about memory, and those about sharing nodes. */
void findings_on_memory(struct findings *findings, const struct model *model);
void findings_on_sharing(struct findings *findings, const struct model *model);

#endif
