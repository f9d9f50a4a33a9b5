/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeping from cons_tres the nodes that cannot take a job.
 *
 * It weighs every node on offer, core by core, and a real cluster is nearly
 * full. It drops the full ones before it chooses, so dropping them first cannot
 * change its choice, under any topology plugin.
 */

#ifndef CONS_AVAIL_CLOSED_NODES_H
#define CONS_AVAIL_CLOSED_NODES_H

#include "slurm/job_test.h"

/*
 * Whether that settled the question. If so, rc is the result. If not, the
 * question stands as it was.
 */
extern bool closed_nodes_answer(const job_test_t *test, int *rc);

#endif
