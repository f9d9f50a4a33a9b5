/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How far ahead cons_tres has to look for a forecast: see shortlist.h. */

#ifndef CONS_AVAIL_WILL_RUN_WINDOW_H
#define CONS_AVAIL_WILL_RUN_WINDOW_H

#include "slurm/job_test.h"

/*
 * Guess a time by which cons_tres will have found "count" of the suitable
 * nodes, and drop from test->nodes those that stay busy and unchanged until
 * then. Returns that time, or zero with nothing dropped if little is to be won.
 */
extern time_t will_run_window_narrow(const job_test_t *test, bitstr_t *suitable,
				     uint32_t count);

#endif
