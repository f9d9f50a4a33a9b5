/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job holds on each node. */

#include <stdlib.h>

#include "avail_sizing.h"
#include "srun_layout.h"

/* The memory for the CPUs of so many tasks, and those asked for otherwise. */
static uint64_t _cpu_memory(const struct avail_request *request,
			    const struct avail_share *share, uint64_t tasks)
{
	uint64_t cpus = tasks * avail_cpus_per_task(request);

	cpus = avail_max(cpus, request->min_cpus_per_node);
	cpus = avail_max(cpus,
			 avail_mul(request->cpus_per_gpu, share->gpus_used));
	return avail_mul(request->mb, avail_min(cpus, share->cpus));
}

/* A cap lowers what a job is given, but never below what it needs. */
static uint64_t _capped(uint64_t wanted, uint64_t needed,
			const struct avail_share *share)
{
	return avail_max(avail_min(wanted, share->usable_mb), needed);
}

static uint64_t _hold(const struct avail_request *request,
		      const struct avail_share *share)
{
	/* Without --exclusive, overcommitted tasks get one task's memory. */
	uint64_t tasks = request->overcommit ? 1 : share->tasks;
	uint64_t for_tasks = _cpu_memory(request, share, tasks);
	uint64_t for_gpus = avail_mul(request->mb, share->gpus_used);

	switch (avail_rule(request)) {
	case AVAIL_RULE_TASKS:
		return _capped(_cpu_memory(request, share, share->tasks),
			       for_tasks, share);
	case AVAIL_RULE_ALL_CPUS:
		return _capped(avail_cons_tres_hold(request, share), for_tasks,
			       share);
	case AVAIL_RULE_GPUS:
		return for_gpus;
	case AVAIL_RULE_ALL_GPUS:
		return _capped(avail_cons_tres_hold(request, share), for_gpus,
			       share);
	case AVAIL_RULE_NODE:
		if (request->policy == AVAIL_POLICY_CAPPED)
			return share->usable_mb;
		return avail_limited(
			avail_limited(share->usable_mb,
				      request->max_mb_per_node),
			avail_mul(request->max_mb_per_cpu, share->cpus));
	default:
		return avail_cons_tres_hold(request, share);
	}
}

static bool _size(const struct avail_request *request,
		  struct avail_share *shares, struct avail_task_slots *slots,
		  size_t count)
{
	bool fits = srun_place(request, shares, slots, count);

	for (size_t i = 0; i < count; i++) {
		shares[i].hold_mb = _hold(request, &shares[i]);
		shares[i].most_tasks = 0;
		fits &= (shares[i].hold_mb <= shares[i].room_mb);
	}
	return fits;
}

/*
 * No other job can use the memory of a node that this one owns, so a surplus
 * costs nothing, while a wrong guess at the layout would kill the job.
 */
static void _allow_for_doubt(const struct avail_request *request,
			     struct avail_share *shares,
			     struct avail_task_slots *slots, size_t count)
{
	enum avail_rule rule = avail_rule(request);
	uint64_t most;

	if ((rule != AVAIL_RULE_TASKS) && (rule != AVAIL_RULE_GPUS))
		return;
	most = srun_most_tasks_in_doubt(request, shares, slots, count);
	for (size_t i = 0; i < count; i++) {
		struct avail_share *share = &shares[i];
		uint64_t tasks = avail_min(most, share->cpus);
		/* A node with none of the job's GPUs still gets tasks. */
		uint64_t mb = avail_min(
			avail_max(srun_memory_of_tasks(request, share, tasks),
				  request->mb),
			share->room_mb);

		if (mb > share->hold_mb) {
			share->hold_mb = mb;
			share->most_tasks = avail_max(tasks, share->tasks);
		}
	}
}

bool avail_size(const struct avail_request *request, struct avail_share *shares,
		size_t count, enum avail_trim trim)
{
	struct avail_task_slots *slots;
	bool fits;

	/* NOLINTNEXTLINE(*.UnixAPI): the analyzer loses track of the test. */
	if (!count || !(slots = calloc(count, sizeof(*slots))))
		return false;

	srun_announce(request, shares, count);
	fits = _size(request, shares, slots, count);

	if (!fits && (trim == AVAIL_MAY_TRIM)) {
		for (size_t i = 0; i < count; i++)
			srun_trim(request, &shares[i]);
		fits = _size(request, shares, slots, count);
	}
	if (fits) {
		_allow_for_doubt(request, shares, slots, count);
		srun_settle_announcement(request, shares, count);
	}

	free(slots);
	return fits;
}

uint64_t avail_least_hold(const struct avail_request *request,
			  const struct avail_share *node, uint32_t max_nodes)
{
	struct avail_request part = *request;
	struct avail_share share = *node;
	struct avail_task_slots slots;

	if (max_nodes > 1) {
		part.tasks = 1;
		part.gpus_per_job = avail_min(part.gpus_per_job, 1);
	}
	share.announced_cpus = share.cpus;
	_size(&part, &share, &slots, 1);
	return share.hold_mb;
}

static bool _fits_on_copies(const struct avail_request *request,
			    const struct avail_share *node, uint32_t count,
			    enum avail_trim trim, uint64_t *most_mb)
{
	struct avail_share *shares;
	bool fits;

	if (!count || !(shares = calloc(count, sizeof(*shares))))
		return false;
	for (uint32_t i = 0; i < count; i++)
		shares[i] = *node;

	fits = avail_size(request, shares, count, trim);
	/* Of like nodes, the first is never dealt less than another. */
	if (fits && most_mb)
		*most_mb = shares[0].hold_mb;
	free(shares);
	return fits;
}

uint32_t avail_nodes_needed(const struct avail_request *request,
			    const struct avail_share *node, uint32_t min_nodes,
			    uint32_t max_nodes, enum avail_trim trim,
			    uint64_t *most_mb)
{
	/* A node beyond these would have nothing to do. */
	uint64_t useful =
		(request->tasks_given && !request->tasks_per_node) ?
			request->tasks :
			avail_max(request->tasks, request->gpus_per_job);
	uint64_t low = avail_max(min_nodes, 1);
	uint64_t high = avail_min(avail_max(useful, low), max_nodes);

	if (low > high)
		return 0;
	if (_fits_on_copies(request, node, low, trim, most_mb))
		return low;
	if (!_fits_on_copies(request, node, high, trim, most_mb))
		return 0;

	while ((high - low) > 1) {
		uint32_t middle = (low + high) / 2;

		if (_fits_on_copies(request, node, middle, trim, most_mb))
			high = middle;
		else
			low = middle;
	}
	return high;
}

bool avail_step_would_exceed(const struct avail_request *request,
			     const struct avail_share *share)
{
	enum avail_rule rule = avail_rule(request);

	if ((rule != AVAIL_RULE_TASKS) && (rule != AVAIL_RULE_ALL_CPUS))
		return false;
	if (share->hold_mb >= avail_cons_tres_hold(request, share))
		return false;
	/* With no task count, srun starts a task on every CPU. */
	if ((rule == AVAIL_RULE_ALL_CPUS) || !request->tasks_given)
		return true;
	return request->overcommit && (share->hold_mb == share->usable_mb);
}
