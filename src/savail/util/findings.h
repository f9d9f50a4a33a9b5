/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a subcommand found wrong, and how to mend it. Kept until the exit. */

#ifndef SAVAIL_FINDINGS_H
#define SAVAIL_FINDINGS_H

#include "util/jsonout.h"

enum severity {
	SEVERITY_ERROR,
	SEVERITY_WARNING,
	SEVERITY_NOTE,
	SEVERITY_NONE /* as in "savail probe", which gives advice but no cure */
};

struct finding {
	const char *id; /* scripts rely on it: never change one */
	enum severity severity;
	const char *partition; /* or NULL */
	char *nodes; /* a host range, or NULL */
	char *message;
	const char *advice; /* leads up to the cure, if there is one */
	char *cure; /* a line of slurm.conf, less the keys that stay */
};

struct findings {
	struct finding *items;
	size_t count;
};

/* Add a finding with this message. The result is valid until the next call. */
__attribute__((format(printf, 5, 6))) struct finding *
findings_add(struct findings *findings, const char *id, enum severity severity,
	     const char *partition, const char *format, ...);

/* Set the advice and the cure. The partition's name goes before the cure. */
__attribute__((format(printf, 3, 4))) void finding_cure(struct finding *finding,
							const char *advice,
							const char *format,
							...);

size_t findings_count(const struct findings *findings, enum severity severity);
const char *severity_name(enum severity severity);

/* Each finding is followed by an empty line. */
void findings_print(const struct findings *findings, size_t width);
void findings_to_json(const struct findings *findings, json_object *root);

#endif
