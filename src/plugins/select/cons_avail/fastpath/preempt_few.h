/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A start by preemption, among the first few candidates.
 *
 * cons_tres removes candidates in their order, tries after each, and stops at
 * the first success. It then reorders those that it has removed, and no others.
 * So a success with the head of the list is its answer for the whole list, and
 * a node that stays full without those jobs is closed throughout.
 */

#ifndef CONS_AVAIL_PREEMPT_FEW_H
#define CONS_AVAIL_PREEMPT_FEW_H

#include "fastpath/open_nodes.h"

/* As job_test_forward(), for RUN_NOW with candidates. */
extern int preempt_few_ask(open_nodes_t *open, const job_test_t *test);

#endif
