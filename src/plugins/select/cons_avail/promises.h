/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Placing a job: the three promises, put together. */

#ifndef CONS_AVAIL_PROMISES_H
#define CONS_AVAIL_PROMISES_H

#include "slurm/job_test.h"

/* Answer a question from Slurm, whose request is not filled in yet. */
extern int promises_test(const job_test_t *question);

#endif
