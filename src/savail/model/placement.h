/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a pending job would run on an idle cluster, and what it would hold. */

#ifndef SAVAIL_PLACEMENT_H
#define SAVAIL_PLACEMENT_H

#include "model/job_memory.h"

/*
 * Takes the nodes that the job names, and then those of the lowest Weight that
 * node_fit finds room on. request is from job_request_read(). The result has
 * no held_mb; job_memory_free() it.
 */
struct job_memory placement_find(const struct cluster_state *cluster,
				 const struct job_request *request,
				 enum avail_policy policy);

/* Whether its --mem is above MaxMemPerNode, so that no node will do. */
bool placement_over_max_mem(const struct job_request *request);

/*
 * Whether cons_tres would run the job in another of its partitions. By floor 2
 * it then does not start with less in this one.
 */
bool placement_waits_for_another(const struct cluster_state *cluster,
				 const struct job_request *request);

#endif
