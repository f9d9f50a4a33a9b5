/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The running and suspended jobs on each node. */

#include "slurm/node_jobs.h"

typedef void (*visit_f)(uint32_t index, const struct occupant *occupant,
			void *arg);

static void _visit_all(const struct cluster_state *cluster, visit_f visit,
		       void *arg)
{
	for (uint32_t i = 0; i < cluster->jobs->record_count; i++) {
		const job_info_t *job = &cluster->jobs->job_array[i];
		const char *names = job->partition;
		struct occupant occupant = { .job = job };

		if (!job_has_started(job))
			continue;
		occupant.partition = cluster_next_partition(cluster, &names);
		for_each_index(index, job->node_inx) {
			if (cluster_node(cluster, index) &&
			    (occupant.position < job->job_resrcs->nhosts))
				visit(index, &occupant, arg);
			occupant.position++;
		}
	}
}

static void _count(uint32_t index, const struct occupant *occupant,
		   void *counts)
{
	(void) occupant;
	((size_t *) counts)[index]++;
}

static void _place(uint32_t index, const struct occupant *occupant, void *next)
{
	*((struct occupant **) next)[index]++ = *occupant;
}

struct node_jobs node_jobs_index(const struct cluster_state *cluster)
{
	uint32_t node_count = cluster->nodes->record_count;
	size_t *counts = xcalloc(node_count + 1, sizeof(*counts));
	struct node_jobs node_jobs;
	size_t total = 0;

	_visit_all(cluster, _count, counts);
	for (uint32_t i = 0; i < node_count; i++)
		total += counts[i];
	node_jobs.occupants = xcalloc(total + 1, sizeof(struct occupant));
	node_jobs.first = xcalloc(node_count + 2, sizeof(struct occupant *));

	/* Placing moves each first[i + 1] from node i's start to its end. */
	node_jobs.first[0] = node_jobs.first[1] = node_jobs.occupants;
	for (uint32_t i = 0; i < node_count; i++)
		node_jobs.first[i + 2] = node_jobs.first[i + 1] + counts[i];
	_visit_all(cluster, _place, node_jobs.first + 1);

	xfree(counts);
	return node_jobs;
}

uint64_t occupant_mb(const struct occupant *occupant)
{
	return occupant->job->job_resrcs->memory_allocated[occupant->position];
}

uint32_t occupant_cpus(const struct occupant *occupant)
{
	if (IS_JOB_SUSPENDED(occupant->job))
		return 0;
	return occupant->job->job_resrcs->cpus[occupant->position];
}

const char *occupant_gres(const struct occupant *occupant)
{
	if (occupant->position >= occupant->job->gres_detail_cnt)
		return NULL;
	return occupant->job->gres_detail_str[occupant->position];
}
