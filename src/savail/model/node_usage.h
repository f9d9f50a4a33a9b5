/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the jobs on a node leave to a pending one. */

#ifndef SAVAIL_NODE_USAGE_H
#define SAVAIL_NODE_USAGE_H

#include "model/fit_test.h"
#include "slurm/tres.h"

struct node_usage {
	uint64_t mb;
	uint64_t cpus;
	uint64_t outside_cpus; /* those of jobs in other partitions */
	uint64_t reserved_cpus; /* those of jobs in reservations */
	uint64_t own_reservation_cpus; /* those of jobs in the job's own
					  reservation */
	const char *clash; /* why the node cannot be shared, or NULL */
	const job_info_t *by_oversubscribe; /* the job, if that is the clash */
};

/* With preempt, leave out what the job can take by preemption. */
struct node_usage node_usage_read(const struct fit_test *test, uint32_t index,
				  bool preempt);

uint64_t node_usage_gres(const struct fit_test *test, uint32_t index,
			 bool preempt, const struct gres *gres);

/* How many jobs may have each CPU, by OverSubscribe. */
uint32_t node_usage_shares(const struct job_request *request);

#endif
