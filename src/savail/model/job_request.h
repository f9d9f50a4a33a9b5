/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Hands the fields of libslurm's job and node records to job_spec.
 * Slurm does not report --distribution, so the cluster's default is assumed.
 */

#ifndef SAVAIL_JOB_REQUEST_H
#define SAVAIL_JOB_REQUEST_H

#include "job_spec.h"
#include "slurm/cluster_state.h"

/* What a job asks of one partition. */
struct job_request {
	const job_info_t *job;
	const partition_info_t *partition;
	enum avail_policy in_force; /* in that partition */
	struct avail_request sizing;
	uint32_t tasks; /* that need CPUs of their own */
	bool has_added_cpus; /* MaxMemPerCPU may account for some of its CPUs */
	uint32_t min_nodes;
	uint32_t max_nodes;
	/* More than max_nodes if Slurm may have made that figure up. */
	uint32_t max_nodes_at_most;
};

static inline bool job_request_has_gpus(const struct avail_request *sizing)
{
	return sizing->gpus_per_job || sizing->gpus_per_node ||
	       sizing->gpus_per_task;
}

/* The request as the user made it, whatever the plugin left in the record. */
struct job_request job_request_read(const struct cluster_state *cluster,
				    const job_info_t *job,
				    const partition_info_t *partition);

/* The same before submission, when --distribution and the command are known. */
struct job_request job_request_read_typed(const struct cluster_state *cluster,
					  const job_info_t *job,
					  const partition_info_t *partition,
					  const job_desc_msg_t *typed);

/* Make a request to size with, from what job_request_read() returned. */
struct job_request job_request_under(const struct job_request *request,
				     enum avail_policy policy);

/* The node, empty and with all the CPUs that the job could use there. */
struct avail_share job_request_share(const struct job_request *request,
				     const node_info_t *node);

/* The same, once the node has lost so much memory. */
struct avail_share
job_request_share_after_loss(const struct job_request *request,
			     const node_info_t *node, uint64_t lost_mb);

/* So many of a node's CPUs, less the threads that the job leaves unused. */
uint32_t job_request_usable_cpus(const struct job_request *request,
				 const node_info_t *node, uint32_t cpus);

/* The CPUs that so many tasks and GPUs take on the node. */
uint64_t job_request_cpus(const struct job_request *request,
			  const node_info_t *node, uint32_t tasks,
			  uint64_t gpus);

/* The tasks that the share has the CPUs and GPUs for. */
uint32_t job_request_task_slots(const struct job_request *request,
				const struct avail_share *share);

/* partition may be NULL for a job that has started. */
struct avail_job_sharing job_request_sharing(const job_info_t *job,
					     const partition_info_t *partition);

/* Such as "1200 MB per CPU (the default)". xfree() the result. */
char *job_request_describe(const struct job_request *request);

#endif
