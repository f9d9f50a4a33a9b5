/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All that cons_tres has answered, as text that can be compared and logged. */

#ifndef CONS_AVAIL_ANSWER_H
#define CONS_AVAIL_ANSWER_H

#include "slurm/job_test.h"

/* Free with xfree(). */
extern char *answer_describe(const job_test_t *test, int rc);

#endif
