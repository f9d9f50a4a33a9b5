/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The running and suspended jobs on each node. */

#include "slurm/node_jobs.h"

#include "fit/job_request.h"

typedef void (*visit_f)(uint32_t index, const struct occupant *occupant,
			void *arg);

static void _visit_all(const struct survey *survey, visit_f visit, void *arg)
{
	for (uint32_t i = 0; i < survey->jobs->record_count; i++) {
		const job_info_t *job = &survey->jobs->job_array[i];
		const char *names = job->partition;
		struct occupant occupant = { .job = job };

		if (!demand_has_started(job))
			continue;
		occupant.partition = survey_next_partition(survey, &names);
		for_each_index(index, job->node_inx) {
			if (survey_node(survey, index) &&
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

struct occupancy occupancy_index(const struct survey *survey)
{
	uint32_t node_count = survey->nodes->record_count;
	size_t *counts = xcalloc(node_count + 1, sizeof(*counts));
	struct occupancy occupancy;
	size_t total = 0;

	_visit_all(survey, _count, counts);
	for (uint32_t i = 0; i < node_count; i++)
		total += counts[i];
	occupancy.occupants = xcalloc(total + 1, sizeof(struct occupant));
	occupancy.first = xcalloc(node_count + 2, sizeof(struct occupant *));

	/* Placing moves each first[i + 1] from node i's start to its end. */
	occupancy.first[0] = occupancy.first[1] = occupancy.occupants;
	for (uint32_t i = 0; i < node_count; i++)
		occupancy.first[i + 2] = occupancy.first[i + 1] + counts[i];
	_visit_all(survey, _place, occupancy.first + 1);

	xfree(counts);
	return occupancy;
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
