/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job's recorded command line says of its request. */

#ifndef SAVAIL_SUBMIT_LINE_H
#define SAVAIL_SUBMIT_LINE_H

#include <stdbool.h>
#include <stdint.h>

/* Zero or false for what the line does not say. */
struct submit_line {
	bool complete; /* no script can have added #SBATCH options */
	bool batch;
	bool exclusive;
	bool overcommit;
	bool has_memory;
	bool mem_zero;
	bool mem_per_gpu;
	uint32_t ntasks;
	uint32_t ntasks_per_node;
	uint32_t cpus_per_task;
};

/*
 * Accounting keeps the words without their quotes, so this reads up to the
 * first that is neither an option nor its value. text may be NULL.
 */
struct submit_line submit_line_read(const char *text);

#endif
