/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The readings in the nodes' Extra. Slurm tells a select plugin of no change
 * to that field, so each is kept with its text, and parsed when that differs.
 */

#ifndef CONS_AVAIL_READINGS_H
#define CONS_AVAIL_READINGS_H

#include "slurm/compat.h"

/* What the node has lost, by its Extra as it is now. */
extern uint64_t readings_lost_mb(const node_record_t *node, time_t now);

/* When the reading that readings_lost_mb() last saw will stop counting. */
extern time_t readings_expiry(const node_record_t *node);

/* The nodes that had a loss when they were last looked at. Do not free it. */
extern bitstr_t *readings_nodes_with_loss(void);

/* Look at every node. */
extern void readings_refresh(time_t now);

extern void readings_free(void);

#endif
