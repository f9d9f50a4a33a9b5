/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What keeps a pending job off one node. */

#ifndef SAVAIL_NODE_FIT_H
#define SAVAIL_NODE_FIT_H

#include "model/cause.h"
#include "model/fit_test.h"
#include "model/reservations.h"
#include "slurm/tres.h"

struct figures {
	uint64_t needed; /* the least that the job takes on this node */
	uint64_t usable;
	uint64_t allocated;
};

/* How much of the job a resource has room for. */
struct room {
	uint64_t idle;
	uint64_t now;
};

struct node_fit {
	/* In: */
	const node_info_t *node;
	uint32_t index;
	bool required; /* by --nodelist */
	uint32_t parts_met; /* as in constraint.h */
	struct reserved reserved;
	uint32_t causes; /* added to */
	/* Out: */
	const partition_info_t *partition;
	struct avail_share share; /* from job_request_share() */
	struct figures memory, cpus, gres;
	const char *cpus_bound; /* what cpus is about, if not the whole node */
	bool by_socket; /* the node lacks CPUs only on the sockets that suit */
	struct figures sockets; /* needed is zero unless there are too few */
	uint32_t cores_on_each; /* of those sockets */
	struct gres gres_asked; /* the one that gres is about: one that lacks */
	const char *clash; /* why the node cannot be shared, or NULL */
	const job_info_t *by_oversubscribe; /* the job, if that is the clash */
	struct room tasks_by_cpus, tasks_by_memory, gpus;
	uint64_t lost_mb; /* share and memory are without it */
	struct room tasks_without_loss, gpus_without_loss;
	struct room tasks_unreserved; /* by the CPUs that reservations leave */
};

struct portion node_fit_whole_job(const struct job_request *request);

/* What one node must take of left, if so many others each take each. */
struct portion node_fit_least(const struct job_request *request,
			      struct portion left, uint64_t others,
			      struct portion each);

/* The CPUs that the job is allocated, if this part of it is on the node. */
uint32_t node_fit_cpus(const struct job_request *request,
		       const node_info_t *node, const struct avail_share *share,
		       struct portion part);

/* The node's specialized CPUs, if they use up some of MaxCPUsPerNode. */
uint32_t node_fit_spec_cpus_in_limit(const struct job_request *request,
				     const node_info_t *node);

void node_fit_judge(const struct fit_test *test, struct node_fit *fit);

/* The tasks that the node has room for, were these causes gone. */
uint64_t node_fit_tasks(const struct fit_test *test, const struct node_fit *fit,
			uint32_t gone);

/* The same for GPUs. */
uint64_t node_fit_gpus(const struct node_fit *fit, uint32_t gone);

#endif
