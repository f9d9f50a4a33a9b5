/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Getting cons_tres's answer for less work. The plugin is right without it. */

#ifndef CONS_AVAIL_FASTPATH_H
#define CONS_AVAIL_FASTPATH_H

#include "slurm/job_test.h"

/* As job_test_forward(), with the same answer. */
extern int fastpath_forward(const job_test_t *test);

/* As place(), with the same answer. For a question as Slurm has put it. */
extern int fastpath_place(const job_test_t *test, job_test_f place);

#endif
