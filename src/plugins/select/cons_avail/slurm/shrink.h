/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Making nodes smaller by their lost memory, for the length of one question.
 *
 * The loss is added to the node's MemSpecLimit, where cons_tres finds it. It
 * cannot go into cons_tres's usage table, as that would bar --mem=0. The caller
 * holds the node write lock, so no command sees the change.
 */

#ifndef CONS_AVAIL_SHRINK_H
#define CONS_AVAIL_SHRINK_H

#include "slurm/compat.h"

/* Make these nodes smaller, until shrink_restore(). */
extern void shrink_nodes(bitstr_t *nodes, time_t now);
extern void shrink_restore(void);

/* What is now taken off the node. */
extern uint64_t shrink_taken_mb(const node_record_t *node);

/* What the node has lost, whether or not that is taken off it now. */
extern uint64_t shrink_lost_mb(const node_record_t *node, time_t now);

/* Between these two the nodes have their full size. Such pairs may nest. */
extern void shrink_suspend(void);
extern void shrink_resume(void);

#endif
