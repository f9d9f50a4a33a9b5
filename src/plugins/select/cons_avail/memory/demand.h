/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asking cons_tres for nodes by a per-node figure of our own. */

#ifndef CONS_AVAIL_DEMAND_H
#define CONS_AVAIL_DEMAND_H

#include "slurm/job_test.h"

typedef struct {
	uint32_t min_nodes;
	uint64_t mb_per_node;
} demand_t;

/* The most of the offered nodes that the job may use. */
extern uint32_t demand_most_nodes(const job_test_t *test, bitstr_t *offered);

/*
 * The fewest nodes and the least memory on each that any answer needs. If
 * cons_tres refuses this, no other demand can succeed. min_nodes is zero if the
 * job would not fit even on copies of the best node.
 */
extern demand_t demand_least(const job_test_t *test, bitstr_t *offered);

/*
 * Nodes of known_mb are too small for the job by themselves. Returns the
 * largest size of node that is still too small, so that the search can skip the
 * sizes between. With no such size, it returns known_mb.
 */
extern uint64_t demand_too_small_mb(const job_test_t *test, bitstr_t *offered,
				    uint64_t known_mb);

/* Put the question as if the job had asked for this -N and --mem. */
extern int demand_ask(const job_test_t *test, demand_t wanted);

#endif
