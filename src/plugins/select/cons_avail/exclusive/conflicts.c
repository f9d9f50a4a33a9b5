/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The jobs that cannot run on a node together with a given one. */

#include <stdlib.h>

#include "exclusive/conflicts.h"
#include "slurm/nodes.h"
#include "slurm/request.h"

typedef struct {
	job_record_t *job;
	bitstr_t *nodes;
	conflicts_t found;
	uint32_t capacity;
	uint32_t next_rank;
} finder_t;

extern bool conflicts_is_exclusive(const job_record_t *job)
{
	return request_read_sharing(job).exclusive;
}

extern enum avail_conflict_action
conflicts_action(const job_record_t *job, const job_record_t *occupant,
		 enum avail_preemption preemption)
{
	struct avail_job_sharing newcomer = request_read_sharing(job),
				 other = request_read_sharing(occupant);

	return avail_conflict_action(&newcomer, &other, preemption);
}

static bool _occupies(const job_record_t *job, bitstr_t *nodes)
{
	return (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) &&
	       job_spec_occupies(IS_JOB_SUSPENDED(job), job->priority,
				 slurm_conf.preempt_mode) &&
	       job->node_bitmap && bit_overlap_any(job->node_bitmap, nodes);
}

extern bool conflicts_possible(job_record_t *job, bitstr_t *nodes,
			       list_t *leaving)
{
	bool exclusive = conflicts_is_exclusive(job);
	uint64_t places = 0;
	job_record_t *leaver;

	for_each_node(index, nodes) {
		node_record_t *node = node_record_table_ptr[index];

		if (exclusive || node->no_share_job_cnt || node->sus_job_cnt)
			places += node->run_job_cnt + node->sus_job_cnt;
	}

	if (places && leaving && exclusive) {
		__auto_type iterator = list_iterator_create(leaving);

		while ((leaver = list_next(iterator)))
			if (_occupies(leaver, nodes))
				places -=
					bit_overlap(leaver->node_bitmap, nodes);
		list_iterator_destroy(iterator);
	}
	return places;
}

static int _collect(void *x, void *arg)
{
	job_record_t *other = x, *leader = NULL;
	finder_t *finder = arg;
	conflicts_t *found = &finder->found;

	if ((other == finder->job) || !_occupies(other, finder->nodes) ||
	    (conflicts_action(finder->job, other, AVAIL_PREEMPT_NONE) ==
	     AVAIL_CONFLICT_NONE))
		return 0;

	if (found->count == finder->capacity) {
		finder->capacity = MAX(finder->capacity * 2, 8);
		xrecalloc(found->items, finder->capacity, sizeof(conflict_t));
	}
	if (other->het_job_id)
		leader = find_job_record(other->het_job_id);
	found->items[found->count++] = (conflict_t){
		.job = other,
		.leader = leader ? leader : other,
		.action = AVAIL_CONFLICT_BLOCK,
		.rank = UINT32_MAX,
	};
	return 0;
}

static enum avail_preemption _preemption(job_record_t *candidate)
{
	return job_spec_preemption(slurm_job_preempt_mode(candidate),
				   slurm_conf.preempt_mode);
}

static int _compare(uint32_t a, uint32_t b)
{
	return (a > b) - (a < b);
}

static int _by_leader(const void *a, const void *b)
{
	return _compare(((const conflict_t *) a)->leader->job_id,
			((const conflict_t *) b)->leader->job_id);
}

static int _by_rank(const void *a, const void *b)
{
	return _compare(((const conflict_t *) a)->rank,
			((const conflict_t *) b)->rank);
}

/*
 * x is a job that may be preempted. Work out what then becomes of each conflict
 * that is that job, or one of its components.
 */
static int _settle(void *x, void *arg)
{
	finder_t *finder = arg;
	conflict_t *first = finder->found.items;
	conflict_t *end = first + finder->found.count;
	conflict_t key = { .leader = x };
	conflict_t *match = bsearch(&key, first, finder->found.count,
				    sizeof(key), _by_leader);

	while (match && (match > first) && (match[-1].leader == x))
		match--;
	for (; match && (match < end) && (match->leader == x); match++) {
		match->action = conflicts_action(finder->job, match->job,
						 _preemption(x));
		match->rank = finder->next_rank++;
	}
	return 0;
}

extern conflicts_t conflicts_find(job_record_t *job, bitstr_t *nodes,
				  list_t *candidates)
{
	finder_t finder = { .job = job, .nodes = nodes };
	conflicts_t *found = &finder.found;

	list_for_each(job_list, _collect, &finder);
	if (found->count && candidates) {
		qsort(found->items, found->count, sizeof(conflict_t),
		      _by_leader);
		list_for_each(candidates, _settle, &finder);
		qsort(found->items, found->count, sizeof(conflict_t), _by_rank);
	}
	return *found;
}

extern conflict_t *conflicts_first(const conflicts_t *conflicts,
				   enum avail_conflict_action action,
				   bitstr_t *nodes)
{
	for (uint32_t i = 0; i < conflicts->count; i++) {
		conflict_t *conflict = &conflicts->items[i];

		if ((conflict->action == action) &&
		    bit_overlap_any(conflict->job->node_bitmap, nodes))
			return conflict;
	}
	return NULL;
}

extern job_record_t *conflicts_blocker(job_record_t *job,
				       conflict_test_t blocks)
{
	job_record_t *blocker = NULL;
	conflicts_t conflicts;

	if (!job->node_bitmap)
		return NULL;

	conflicts = conflicts_find(job, job->node_bitmap, NULL);
	for (uint32_t i = 0; !blocker && (i < conflicts.count); i++)
		if (blocks(job, &conflicts.items[i]))
			blocker = conflicts.items[i].job;
	conflicts_free(&conflicts);
	return blocker;
}

extern void conflicts_free(conflicts_t *conflicts)
{
	xfree(conflicts->items);
	conflicts->count = 0;
}
