/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job holds on its nodes, and what each policy would give it there. */

#ifndef SAVAIL_JOB_MEMORY_H
#define SAVAIL_JOB_MEMORY_H

#include "model/job_request.h"

/* The job's nodes in order, sized under one policy. */
struct job_memory {
	uint32_t count; /* zero if some node is unknown */
	const node_info_t **nodes;
	struct avail_share *shares;
	const uint64_t *held_mb; /* what it really holds */
	enum avail_rule rule;
	bool fits;
	bool matches; /* every hold_mb is what it really holds */
	uint64_t total_mb; /* the sum of hold_mb */
	uint64_t lost_mb; /* what a started job went without, as it was lost */
};

/* Size the shares, and set rule, fits and total_mb. */
void job_memory_fill(struct job_memory *sized, const struct job_request *under);

/* Of a job that could start now: size it again, by what its nodes have left. */
void job_memory_take_off_losses(struct job_memory *sized,
				const struct cluster_state *cluster,
				const struct job_request *under);

/* Cut the rounding, so that the job holds no more than so much in all. */
void job_memory_limit_rounding(struct job_memory *sized, uint64_t most_mb);

/* Of a job that has started. request is from job_request_read(). */
struct job_memory job_memory_size(const struct cluster_state *cluster,
				  const struct job_request *request,
				  enum avail_policy policy);

/*
 * A policy that accounts for what the job holds, the one in force if that
 * does, or else AVAIL_POLICY_COUNT.
 */
enum avail_policy job_memory_origin(const struct cluster_state *cluster,
				    const struct job_request *request);

/*
 * Slurm does not show which default a job was given. If today's defaults and
 * limits do not account for what it holds but earlier ones would, put those in
 * the request and return true.
 */
bool job_memory_recall_settings(const struct cluster_state *cluster,
				struct job_request *request);

uint64_t job_memory_total_mb(const job_info_t *job);

void job_memory_free(struct job_memory *sized);

#endif
