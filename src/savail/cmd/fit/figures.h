/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a submission would hold on each node, and how sure that is. */

#ifndef SAVAIL_FIGURES_H
#define SAVAIL_FIGURES_H

#include "cmd/fit/rehearsal.h"
#include "slurm/submission.h"

struct held_figures {
	struct job_memory memory; /* no nodes if that cannot be told */
	bool as_planned; /* or else on an idle cluster */
	bool is_exact; /* Slurm has no choice in dealing out its CPUs */
};

/* slurm has no plan if its plan is for another partition. */
struct held_figures figures_find(const struct submission *submission,
				 const struct diagnosis *found,
				 struct rehearsal slurm, bool starts_now);

/*
 * cons_tres counts the memory of whole cores and sockets only as a job starts,
 * and then tries no other nodes. If the planned ones are short of it, put the
 * cause and the reason in found, and return true.
 */
bool figures_overflow(struct diagnosis *found,
		      const will_run_response_msg_t *plan);

#endif
