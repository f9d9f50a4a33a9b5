/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A forecast, on the nodes that can open within a window of time.
 *
 * cons_tres removes jobs in order of their end, and tries after each batch. We
 * pick a window, and drop the nodes that stay closed throughout. Each job that
 * ends in it keeps a node on offer, so the batches and the tries are the same.
 * The answer stands if it lies before the end of the window's last job, or if
 * the window covers all the time that Slurm asked about.
 *
 * One difference remains: cons_tres gives a forecast up after two seconds, and
 * on fewer nodes may finish where it would have given up.
 */

#ifndef CONS_AVAIL_WILL_RUN_WINDOW_H
#define CONS_AVAIL_WILL_RUN_WINDOW_H

#include "fastpath/open_nodes.h"

/* Whether a window settled the question. If so, rc is the result. */
extern bool will_run_window_answer(open_nodes_t *open, const job_test_t *test,
				   int *rc);

#endif
