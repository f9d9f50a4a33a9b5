/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Speed: handing cons_tres only the nodes that can matter.
 *
 * cons_tres weighs every node on offer, core by core. For a plain whole-node
 * job most of that can be spared without changing its answer.
 *
 * A job is plain if nothing but a node's weight, CPU count and memory bears on
 * its placement: no topology, GRES, licences, required nodes, reserved cores,
 * binding or spreading options (see _is_plain()). Its node limit must also be
 * so loose that it is met on the smallest nodes on offer. cons_tres's first
 * greedy pass then succeeds on any set that holds enough, so that neither its
 * trial on an empty cluster nor its retries can change the outcome.
 *
 * Now, or ever (RUN_NOW, TEST_ONLY). To cons_tres a node is then worth all of
 * its CPUs or nothing, and we can tell which from the node's record; where we
 * cannot, we give up. Its choice follows from those worths and the weights
 * alone, and consec_nodes_choose() makes the same. cons_tres is offered just
 * those nodes, and has to take them all. It looks for idle nodes before it
 * shares or preempts, so the job's preemption candidates cannot matter either.
 *
 * Later (WILL_RUN). cons_tres removes jobs in order of their end, and tries
 * after each batch. We pick a window of time, and drop the nodes on which a job
 * runs and none ends within it. During the window those are closed to the job
 * anyway, and every job that ends in it still has its nodes on offer, so the
 * batches and the tries are the same. The answer stands only if it, or the end
 * of the span that backfill asked about, falls within the window.
 *
 * One difference remains: cons_tres gives a forecast up after two seconds, and
 * on fewer nodes may finish where it would have given up.
 *
 * In every other case, and whenever the short answer is not as foreseen, the
 * question goes to cons_tres whole.
 */

#ifndef CONS_AVAIL_SHORTLIST_H
#define CONS_AVAIL_SHORTLIST_H

#include "slurm/job_test.h"

/* As job_test_forward(), with the same answer. */
extern int shortlist_forward(const job_test_t *test);

#endif
