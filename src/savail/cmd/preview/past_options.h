/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options that an ended job was submitted with, by Slurm's own parser. */

#ifndef SAVAIL_PREVIEW_PAST_OPTIONS_H
#define SAVAIL_PREVIEW_PAST_OPTIONS_H

#include "util/compat.h"

/* Zero or false for what was not given, or is not known. */
struct past_options {
	bool complete; /* nothing else can have given the job an option */
	bool batch;
	bool exclusive, overcommit;
	bool has_memory, mem_zero, mem_per_gpu;
	uint32_t ntasks, distribution;
	uint16_t ntasks_per_node, ntasks_per_core, cpus_per_task;
	uint16_t threads_per_core, plane_size;
};

struct past_submission {
	const char *line; /* as accounting has it; or NULL */
	char *script; /* NULL if it is not known */
	struct past_options options; /* out */
};

void past_options_read(struct past_submission *submissions, size_t count);

#endif
