/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The most memory that an ended job used, by accounting's samples. */

#ifndef SAVAIL_SLURM_PEAK_H
#define SAVAIL_SLURM_PEAK_H

#include "util/compat.h"

/* A job's use of memory, in MB. Zero if none was recorded. */
struct peak {
	uint64_t total_mb; /* the peaks of the steps that overlapped, summed */
	uint64_t node_mb; /* its busiest node used at least this */
	/* As total_mb, had each task and node used as much as the busiest. */
	uint64_t even_mb;
};

/* An amount that a step had from its start to its end. */
struct peak_span {
	time_t start, end;
	uint64_t amount;
};

/* The most that the spans which overlap add up to. */
uint64_t peak_at_once(const struct peak_span *spans, size_t count);

/* Whether the job ran for long enough to be sampled after its start. */
bool peak_is_sampled(const slurm_conf_t *config, const slurmdb_job_rec_t *job);

struct peak peak_of_job(const slurmdb_job_rec_t *job);

#endif
