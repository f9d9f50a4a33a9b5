/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Handing cons_tres just the idle nodes that it would choose.
 *
 * Closing full nodes wins nothing where a whole-node job is offered only idle
 * ones, or where Slurm asks whether a job could ever run. For a plain job we
 * can make the choice ourselves.
 *
 * A job is plain if nothing but a node's weight, CPU count and memory bears on
 * its placement: no topology, GRES, licences, required nodes, reserved cores,
 * binding or spreading options (see _is_plain()). Its node limit must also be
 * so loose that it is met on the smallest nodes on offer. cons_tres's first
 * greedy pass then succeeds on any set that holds enough, so that neither its
 * trial on an empty cluster nor its retries can change the outcome.
 *
 * To cons_tres a node is then worth all of
 * its CPUs or nothing, and we can tell which from the node's record; where we
 * cannot, we give up. Its choice follows from those worths and the weights
 * alone, and consec_nodes_choose() makes the same. cons_tres is offered just
 * those nodes, and has to take them all. It looks for idle nodes before it
 * shares or preempts, so the job's preemption candidates cannot matter either.
 *
 * In every other case, and whenever the short answer is not as foreseen, the
 * question goes to cons_tres whole.
 */

#ifndef CONS_AVAIL_IDLE_NODES_H
#define CONS_AVAIL_IDLE_NODES_H

#include "slurm/job_test.h"

/* Whether the job was placed. If not, the question stands as it was. */
extern bool idle_nodes_place(const job_test_t *test);

#endif
