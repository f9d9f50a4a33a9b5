/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a submission would hold on each node, and how sure that is. */

#ifndef SAVAIL_FIGURES_H
#define SAVAIL_FIGURES_H

#include "cmd/fit/trials.h"
#include "slurm/submission.h"

struct held_figures {
	struct job_memory memory; /* no nodes if that cannot be told */
	bool as_planned; /* or else on an idle cluster */
	bool is_exact; /* Slurm has no choice in dealing out its CPUs */
};

/* The result is left to the exit. */
struct held_figures figures_find(const struct submission *submission,
				 const struct diagnosis *found,
				 struct outcome slurm, bool starts_now);

/* Slurm's test also counts unused threads, and a socket's specialized cores. */
bool figures_test_counts_as_charged(const struct job_request *request,
				    const node_info_t *node);

#endif
