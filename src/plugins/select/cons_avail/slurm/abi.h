/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Do the headers that we were built with describe the running controller?
 *
 * Slurm's loader compares versions, but a patched tree of the same version can
 * have other records. Slurm's allocator knows the true size of each, and some
 * fields can be checked against others.
 */

#ifndef CONS_AVAIL_ABI_H
#define CONS_AVAIL_ABI_H

#include "slurm/compat.h"

/*
 * Check the configuration, the nodes, the partitions, cons_tres's tables of
 * those, and any recovered job. A mismatch is fatal on the first call, which is
 * at start-up. A stale plugin checks nothing, and logs that it is stale.
 */
extern bool abi_check_cluster(void);

/* False if we are stale or have found a mismatch, and may only forward. */
extern bool abi_matches(void);

/* As abi_matches(), after checking this job's records. */
extern bool abi_matches_job(job_record_t *job);

/* If we only forward, add why to what "scontrol show config" prints. */
extern void abi_show_mismatch(list_t **pairs);

#endif
