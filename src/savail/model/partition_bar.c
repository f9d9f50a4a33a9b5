/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The limits and state by which a partition turns a job away. */

#include "model/partition_bar.h"

/* A job with no time limit shows the MaxTime of any one of its partitions. */
static bool _is_over_max_time(const struct cluster_state *cluster,
			      const struct job_request *request)
{
	const job_info_t *job = request->job;
	uint32_t minutes = job->time_min ? job->time_min : job->time_limit;
	const char *names = job->partition;
	const partition_info_t *partition;

	while ((partition = cluster_next_partition(cluster, &names)))
		if (minutes == partition->max_time)
			return false;
	return (minutes != NO_VAL) && (minutes > request->partition->max_time);
}

uint32_t partition_bar(const struct cluster_state *cluster,
		       const struct job_request *request)
{
	const partition_info_t *partition = request->partition;

	if ((request->min_nodes < partition->min_nodes) ||
	    (request->min_nodes > partition->max_nodes) ||
	    (request->min_nodes > partition->total_nodes))
		return WAIT_PART_NODE_LIMIT;
	if (_is_over_max_time(cluster, request))
		return WAIT_PART_TIME_LIMIT;
	return (partition->state_up & PARTITION_SCHED) ? WAIT_NO_REASON :
							 WAIT_PART_DOWN;
}
