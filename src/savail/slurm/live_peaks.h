/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The memory that running jobs use, from their nodes, as sstat reads it. */

#ifndef SAVAIL_LIVE_PEAKS_H
#define SAVAIL_LIVE_PEAKS_H

#include "slurm/cluster_state.h"

#define LIVE_PEAKS_MOST_JOBS 500

/* Whether the job runs, its use is sampled, and its nodes would tell us. */
bool live_peaks_readable(const struct cluster_state *cluster,
			 const job_info_t *job);

/*
 * Set mb[i] to the peak of the steps that jobs[i] is running, or to zero if it
 * has not been read within two seconds. count is LIVE_PEAKS_MOST_JOBS at most.
 */
void live_peaks_read(const job_info_t *const *jobs, uint64_t *mb, size_t count);

#endif
