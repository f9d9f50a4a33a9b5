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

struct overflow {
	char *reason; /* NULL if the memory fits; left to the exit */
	enum cause cause;
	bool is_certain; /* specialized cores may or may not be charged for */
};

/*
 * cons_tres counts the memory of whole cores and sockets only as a job starts,
 * and then tries no other nodes. Whether the planned ones are short of it.
 */
struct overflow figures_overflow(const struct diagnosis *found,
				 const will_run_response_msg_t *plan);

#endif
