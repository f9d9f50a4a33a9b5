/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Choosing nodes by the rule that a job's memory falls under. */

#ifndef CONS_AVAIL_MEMORY_H
#define CONS_AVAIL_MEMORY_H

#include "slurm/job_test.h"

/* Answer the question, with the right memory in the job's resources. */
extern int memory_test(const job_test_t *test);

/* Under DebugFlags=SelectType, explain an answer in one line. */
extern void memory_log(const job_test_t *test, int rc);

#endif
