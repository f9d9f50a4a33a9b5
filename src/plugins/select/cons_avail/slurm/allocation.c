/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The nodes that cons_tres has chosen for a job, and the room on each. */

#include <stdlib.h>

#include "slurm/allocation.h"
#include "slurm/nodes.h"
#include "slurm/request.h"
#include "srun_layout.h"

extern bool allocation_mixes_threads(bitstr_t *nodes)
{
	bool threaded = false, unthreaded = false;

	for_each_node(index, nodes) {
		threaded |= (node_record_table_ptr[index]->tpc > 1);
		unthreaded |= (node_record_table_ptr[index]->tpc == 1);
	}
	return threaded && unthreaded;
}

extern void allocation_recount_cpus(job_record_t *job)
{
	job_resources_t *resources = job->job_resrcs;
	int position = 0;

	if (!resources || (resources->threads_per_core != 1) ||
	    !(resources->cr_type & (CR_CORE | CR_SOCKET)) ||
	    (job->details->core_spec != NO_VAL16) ||
	    !allocation_mixes_threads(resources->node_bitmap))
		return;

	for_each_node(index, resources->node_bitmap)
		resources->cpus[position++] =
			node_record_table_ptr[index]->cpus_efctv;
	build_job_resources_cpu_array(resources);
}

static int _add_held_memory(void *x, void *arg)
{
	job_record_t *job = x;
	job_resources_t *resources = job->job_resrcs;
	uint64_t *by_node = arg;
	int position = 0;

	if ((!IS_JOB_RUNNING(job) && !IS_JOB_SUSPENDED(job)) || !resources ||
	    !resources->node_bitmap || !resources->memory_allocated)
		return 0;
	for_each_node(index, resources->node_bitmap)
		by_node[index] += resources->memory_allocated[position++];
	return 0;
}

static int _add_freed_memory(void *x, void *by_node)
{
	job_record_t *job = x;
	uint16_t mode = slurm_job_preempt_mode(job);

	if ((mode != PREEMPT_MODE_CANCEL) && (mode != PREEMPT_MODE_REQUEUE))
		return 0;
	if (job->het_job_list)
		list_for_each(job->het_job_list, _add_held_memory, by_node);
	else
		_add_held_memory(job, by_node);
	return 0;
}

/* By node index, what preemption will free; NULL if there is none. */
static uint64_t *_freed_memory(const job_test_t *test)
{
	list_t *leaving = test->candidates;
	uint64_t *by_node;

	if (test->mode == SELECT_MODE_RUN_NOW)
		leaving = test->victims ? *test->victims : NULL;
	if (!leaving)
		return NULL;

	by_node = xcalloc(node_record_count, sizeof(*by_node));
	list_for_each(leaving, _add_freed_memory, by_node);
	return by_node;
}

static void _leave_room_for_others(allocation_t *allocation,
				   const job_test_t *test)
{
	uint64_t *freed = _freed_memory(test);

	for (uint32_t i = 0; i < allocation->count; i++) {
		node_record_t *node = allocation->nodes[i].node;
		uint64_t staying = avail_sub(node_allocated_mb(node),
					     freed ? freed[node->index] : 0);

		allocation->shares[i].room_mb =
			MIN(allocation->shares[i].usable_mb,
			    avail_sub(node_usable_mb(node), staying));
	}
	xfree(freed);
}

static void _count_listed_tasks(allocation_t *allocation, const char *list)
{
	uint32_t *by_node = xcalloc(node_record_count, sizeof(*by_node));
	__auto_type hosts = hostlist_create(list);
	char *name;

	while (hosts && (name = hostlist_shift(hosts))) {
		node_record_t *node = find_node_record(name);

		if (node)
			by_node[node->index]++;
		free(name);
	}
	FREE_NULL_HOSTLIST(hosts);

	for (uint32_t i = 0; i < allocation->count; i++)
		allocation->shares[i].listed_tasks =
			MAX(by_node[allocation->nodes[i].node->index], 1);
	xfree(by_node);
}

static int _by_rank(const void *x, const void *y)
{
	const allocated_node_t *a = x, *b = y;

	if (a->rank != b->rank)
		return (a->rank < b->rank) ? -1 : 1;
	return (a->position > b->position) - (a->position < b->position);
}

extern allocation_t allocation_read(const job_test_t *test)
{
	job_record_t *job = test->job;
	job_resources_t *resources = job->job_resrcs;
	uint32_t count = bit_set_count(test->nodes), position = 0;
	allocation_t allocation = {
		.count = count,
		.nodes = xcalloc(count + 1, sizeof(allocated_node_t)),
		.shares = xcalloc(count + 1, sizeof(struct avail_share)),
	};

	for_each_node(index, test->nodes) {
		allocation.nodes[position] = (allocated_node_t){
			.node = node_record_table_ptr[index],
			.position = position,
			.rank = compat_node_rank(resources, position),
		};
		position++;
	}
	qsort(allocation.nodes, count, sizeof(allocated_node_t), _by_rank);

	for (uint32_t i = 0; i < count; i++) {
		const allocated_node_t *chosen = &allocation.nodes[i];

		allocation.shares[i] =
			request_read_node(job, test->request, chosen->node);
		if (resources)
			allocation.shares[i].cpus =
				job_resources_get_node_cpu_cnt(
					resources, (int) chosen->position,
					(int) chosen->node->index);
	}

	if (request_lists_tasks(job))
		_count_listed_tasks(&allocation, job->details->req_nodes);
	if (job_test_starts_now(test))
		_leave_room_for_others(&allocation, test);
	return allocation;
}

/*
 * Slurm tells the job of its CPUs from cpu_array, and works out
 * SLURM_TASKS_PER_NODE from it. The job still owns all of core_bitmap.
 */
static void _announce_cpus(const allocation_t *allocation,
			   job_resources_t *resources)
{
	uint16_t *values = xcalloc(allocation->count, sizeof(*values));
	uint32_t *repeats = xcalloc(allocation->count, sizeof(*repeats));
	uint32_t groups = 0;

	for (uint32_t i = 0; i < allocation->count; i++)
		values[allocation->nodes[i].position] =
			allocation->shares[i].announced_cpus;
	for (uint32_t i = 0; i < allocation->count; i++) {
		if (!groups || (values[groups - 1] != values[i]))
			values[groups++] = values[i];
		repeats[groups - 1]++;
	}

	xfree(resources->cpu_array_value);
	xfree(resources->cpu_array_reps);
	resources->cpu_array_value = values;
	resources->cpu_array_reps = repeats;
	resources->cpu_array_cnt = groups;
}

extern void allocation_write(const allocation_t *allocation,
			     const job_test_t *test)
{
	job_resources_t *resources = test->job->job_resrcs;
	bool trimmed = false;

	if (!resources)
		return;
	for (uint32_t i = 0; i < allocation->count; i++) {
		const struct avail_share *share = &allocation->shares[i];
		uint32_t position = allocation->nodes[i].position;

		resources->memory_allocated[position] = share->hold_mb;
		if (share->announced_cpus == share->cpus)
			continue;
		trimmed = true;
		/*
		 * srun will fill the node's cpus[], so lower that too. It
		 * counts the threads that the job leaves unused.
		 */
		if (srun_ignores_memory(test->request))
			resources->cpus[position] = avail_div_up(
				avail_mul(share->announced_cpus,
					  resources->cpus[position]),
				MAX(share->cpus, 1));
	}
	if (trimmed)
		_announce_cpus(allocation, resources);
}

extern const struct avail_share *
allocation_tightest(const allocation_t *allocation)
{
	const struct avail_share *tightest = NULL, *narrowest = NULL;

	for (uint32_t i = 0; i < allocation->count; i++) {
		const struct avail_share *share = &allocation->shares[i];

		if ((share->hold_mb > share->room_mb) &&
		    (!tightest || (share->room_mb < tightest->room_mb)))
			tightest = share;
		if (!narrowest || (share->cpus < narrowest->cpus))
			narrowest = share;
	}
	return tightest ? tightest : narrowest;
}

extern void allocation_free(allocation_t *allocation)
{
	xfree(allocation->nodes);
	xfree(allocation->shares);
}
