/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Backfill asks twice about a job that has to wait: with share_res cleared, and
 * at once again with the job's own. For most jobs that is the same question.
 */

#ifndef CONS_AVAIL_REPEAT_H
#define CONS_AVAIL_REPEAT_H

#include "slurm/job_test.h"

/* Whether this is either of the two, and share_res bears on neither. */
extern bool repeat_applies(const job_test_t *test);

/* Put the first question, and keep its answer. */
extern int repeat_ask_first(const job_test_t *test, job_test_f ask);

/* Whether the kept answer is this question's. If so, rc is the result. */
extern bool repeat_answer(const job_test_t *test, int *rc);

extern void repeat_forget(void);

#endif
