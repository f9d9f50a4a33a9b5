/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's lists of resources, in each spelling that its replies use. */

#ifndef SAVAIL_TRES_H
#define SAVAIL_TRES_H

#include <stdbool.h>
#include <stdint.h>

#define GRES_NAME_SIZE 64

struct gres {
	char name[GRES_NAME_SIZE];
	char type[GRES_NAME_SIZE]; /* empty for any */
	uint64_t count;
};

/* What a letter such as K or G after a count stands for; 1 for any other. */
uint64_t tres_unit(char letter);

/* The same after a figure in MB. */
uint64_t tres_unit_mb(char letter);

/* Every list may be NULL. */

/* A figure from a list like "cpu=4,mem=1.50G", memory in MB; else zero. */
uint64_t tres_count(const char *list, const char *name);

/*
 * Read the next generic resource of a job's request, such as "gres:gpu:a:2"
 * or "cpu=2,gres/gpu=1", and move *list past it. False at the end.
 */
bool tres_next_gres(const char **list, struct gres *gres);

/* The GPUs of every type in a job's request. */
uint64_t tres_gpus(const char *list);

/* How many match wanted in a node's list, like "gpu:a:2(IDX:0,3),nic:1". */
uint64_t gres_count(const char *list, const struct gres *wanted);

/* Accounting ignores letter case in the name of a TRES; a request does not. */
bool gres_is_in_tres(const struct gres *gres, const struct gres *tres);
uint64_t gres_count_tres(const char *list, const struct gres *tres);

bool gres_is_gpu(const struct gres *gres);

#endif
