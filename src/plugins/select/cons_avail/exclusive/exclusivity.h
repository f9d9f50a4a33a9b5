/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Promise 3: an exclusive job runs alone.
 *
 * cons_tres answers first. Then each job in the way on the chosen nodes has to
 * give way: either it is put on the list of victims, or the gang
 * scheduler is sure to suspend it. Any other closes its nodes, and cons_tres is
 * asked again without them.
 */

#ifndef CONS_AVAIL_EXCLUSIVITY_H
#define CONS_AVAIL_EXCLUSIVITY_H

#include "slurm/job_test.h"

/* Answer the question under all three promises. */
extern int exclusivity_test(const job_test_t *test);

/* A job that a manual resume of this one would run beside, or NULL. */
extern job_record_t *exclusivity_blocks_resume(job_record_t *job);

#endif
