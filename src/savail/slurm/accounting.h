/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Ended jobs, from slurmdbd, as far as its PrivateData allows. */

#ifndef SAVAIL_ACCOUNTING_H
#define SAVAIL_ACCOUNTING_H

#include "slurm/job_id.h"

typedef void (*accounting_visit_f)(const slurmdb_job_rec_t *const *jobs,
				   size_t count, void *arg);

/*
 * Call this before the rest. Returns NULL, or why accounting cannot be read,
 * such as "this cluster keeps no accounting".
 */
const char *accounting_connect(const slurm_conf_t *config);

/* Whether Slurm samples the memory that jobs use. */
bool accounting_gathers(const slurm_conf_t *config);

/* Whether PrivateData may keep other users' jobs from the caller. */
bool accounting_is_private(const slurm_conf_t *config);

/* The last run that id names, or NULL. It is left to the exit. */
const slurmdb_job_rec_t *accounting_find(const struct job_id *id);

/*
 * Visit the runs that have ended since then, or die. One window of time is
 * visited and in memory at once, so visit() must copy what it keeps.
 */
void accounting_each_ended(time_t since, accounting_visit_f visit, void *arg);

/*
 * The stored script of each job, or NULL where accounting has none or hides it.
 * xfree() each.
 */
void accounting_scripts(const slurmdb_job_rec_t *const *jobs, char **scripts,
			size_t count);

/* Seconds between the samples of a task's memory; zero if there are none. */
long accounting_sampling_seconds(const slurm_conf_t *config);

/* Whether a peak counts page cache, which the kernel frees before it kills. */
bool accounting_counts_page_cache(const slurm_conf_t *config);

/* The id of a TRES such as "gres/gpu", or zero if it is not tracked. */
uint32_t accounting_tres_id(const char *name);

/* A figure from a record's list, like "1=4,2=1600"; else zero. */
uint64_t accounting_tres(const char *list, uint32_t id);

/* Just the fields that name the job and its state; they point into it. */
job_info_t accounting_job_info(const slurmdb_job_rec_t *job);

/* Rounds up. */
static inline uint64_t accounting_mb(uint64_t bytes)
{
	return bytes ? (((bytes - 1) >> 20) + 1) : 0;
}

#endif
