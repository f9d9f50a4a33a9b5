/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A figure for each of a job's nodes, written as Slurm writes
 * SLURM_TASKS_PER_NODE. "2000,1000(x3)" is one node of 2000 and three of 1000.
 */

#ifndef NODE_FIGURES_H
#define NODE_FIGURES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The environment variable with the MB that a job holds, in that form. */
#define HELD_MEMORY_VARIABLE "CONS_AVAIL_MEM_PER_NODE"

/* Slurm adds this and a number to the variables of a job's components. */
#define HET_GROUP_SUFFIX "_HET_GROUP_"

/* free() the text. NULL if memory has run out. */
char *node_figures_format(const uint64_t *figures, size_t count);

/* Start a reader with only its text set. */
struct node_figures {
	const char *text;
	uint64_t figure;
	uint64_t repeats_left;
};

/* Move to the next node's figure. False at the end, or at a mistake. */
bool node_figures_next(struct node_figures *reader);

#endif
