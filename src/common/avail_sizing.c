/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job holds on each node. */

#include <stdlib.h>

#include "avail_layout.h"
#include "avail_math.h"
#include "avail_sizing.h"

enum avail_rule avail_rule(const struct avail_request *request)
{
	if (request->policy == AVAIL_POLICY_CONS_TRES)
		return AVAIL_RULE_CONS_TRES;
	/* DefMemPerCPU=0 gives a job nothing, where --mem=0 gives it all. */
	if (!request->mb)
		return (request->unit == AVAIL_PER_NODE) ? AVAIL_RULE_NODE :
							   AVAIL_RULE_CONS_TRES;
	if (!request->whole_node || (request->unit == AVAIL_PER_NODE))
		return AVAIL_RULE_CONS_TRES;
	if (request->unit == AVAIL_PER_GPU)
		return (request->site_default ||
			(request->policy == AVAIL_POLICY_CAPPED)) ?
			       AVAIL_RULE_ALL_GPUS :
			       AVAIL_RULE_GPUS;

	if (request->policy == AVAIL_POLICY_STRICT)
		return AVAIL_RULE_TASKS;
	if ((request->policy == AVAIL_POLICY_CAPPED) || request->site_default ||
	    !request->tasks_given)
		return AVAIL_RULE_ALL_CPUS;
	return AVAIL_RULE_TASKS;
}

bool avail_defers_to_cons_tres(const struct avail_request *request)
{
	return (request->policy == AVAIL_POLICY_CAPPED) &&
	       ((request->unit == AVAIL_PER_GPU) ||
		(avail_rule(request) == AVAIL_RULE_ALL_CPUS));
}

const char *avail_rule_text(enum avail_rule rule)
{
	static const char *const texts[] = {
		[AVAIL_RULE_CONS_TRES] = "as under cons_tres",
		[AVAIL_RULE_TASKS] = "for the CPUs of its tasks",
		[AVAIL_RULE_ALL_CPUS] = "for all CPUs, up to the usable memory",
		[AVAIL_RULE_GPUS] = "for the GPUs that it asked for",
		[AVAIL_RULE_ALL_GPUS] = "for all GPUs, up to the usable memory",
		[AVAIL_RULE_NODE] = "meaning the usable memory, within limits",
	};

	return texts[rule];
}

const char *avail_unit_name(enum avail_unit unit)
{
	static const char *const names[] = {
		[AVAIL_PER_NODE] = "node",
		[AVAIL_PER_CPU] = "CPU",
		[AVAIL_PER_GPU] = "GPU",
	};

	return names[unit];
}

static uint64_t _limited(uint64_t value, uint64_t limit)
{
	return limit ? avail_min(value, limit) : value;
}

static uint64_t _cpus_per_task(const struct avail_request *request)
{
	return avail_max(request->cpus_per_task, 1);
}

/* Every node has a slot, so that one too small shows as not fitting. */
static uint32_t _slots(uint64_t count)
{
	return avail_min(avail_max(count, 1), UINT32_MAX);
}

static uint32_t _announced_slots(const struct avail_request *request,
				 const struct avail_share *share)
{
	return _slots(share->announced_cpus / _cpus_per_task(request));
}

/* How many tasks the node has the memory for. */
static uint64_t _affordable_tasks(const struct avail_request *request,
				  const struct avail_share *share)
{
	uint64_t units = 0;

	if ((request->unit == AVAIL_PER_CPU) && !request->overcommit)
		units = _cpus_per_task(request);
	else if (request->unit == AVAIL_PER_GPU)
		units = request->gpus_per_task;
	return avail_div(share->room_mb, avail_mul(request->mb, units));
}

static uint64_t _affordable_gpus(const struct avail_request *request,
				 const struct avail_share *share)
{
	uint64_t units =
		(request->unit == AVAIL_PER_GPU) ? 1 : request->cpus_per_gpu;

	return avail_div(share->room_mb, avail_mul(request->mb, units));
}

/* How many tasks srun could place on the node, were memory no object. */
static uint64_t _launchable_tasks(const struct avail_request *request,
				  const struct avail_share *share)
{
	uint64_t tasks = request->overcommit ?
				 UINT32_MAX :
				 (share->cpus / _cpus_per_task(request));

	tasks = avail_min(tasks,
			  avail_div(share->gpus, request->gpus_per_task));
	return _limited(tasks, share->max_tasks);
}

/* A packing srun takes only as many nodes as the announced CPUs call for. */
static void _pack_tasks(const struct avail_request *request,
			struct avail_share *shares,
			struct avail_task_slots *slots, size_t count,
			uint64_t tasks)
{
	for (size_t i = 0; i < count; i++)
		slots[i].total = _slots(
			avail_min(_launchable_tasks(request, &shares[i]),
				  _announced_slots(request, &shares[i])));
	avail_layout_fill(tasks, slots, count);
}

bool avail_srun_ignores_memory(const struct avail_request *request)
{
	/* A capped job's steps inherit no per-CPU figure. */
	return (request->unit == AVAIL_PER_GPU) ||
	       (request->tasks_given &&
		(avail_rule(request) == AVAIL_RULE_ALL_CPUS));
}

/* Unless srun skips a full node, it takes trimming to keep tasks off it. */
static uint64_t _srun_limit(const struct avail_request *request,
			    const struct avail_share *share)
{
	if (avail_srun_ignores_memory(request) && !request->overcommit)
		return _announced_slots(request, share);
	return _affordable_tasks(request, share);
}

static void _launch_tasks(const struct avail_request *request,
			  struct avail_share *shares,
			  struct avail_task_slots *slots, size_t count,
			  uint64_t tasks)
{
	for (size_t i = 0; i < count; i++)
		slots[i].total =
			_slots(avail_min(_launchable_tasks(request, &shares[i]),
					 _srun_limit(request, &shares[i])));
	if (!avail_layout(tasks, request->launched_stride, slots, count))
		return;

	for (size_t i = 0; i < count; i++)
		slots[i].total = _slots(_launchable_tasks(request, &shares[i]));
	avail_layout(tasks, request->launched_stride, slots, count);
}

/* Size a node for its announced or launched tasks, whichever is more. */
static void _place_tasks(const struct avail_request *request,
			 struct avail_share *shares,
			 struct avail_task_slots *slots, size_t count)
{
	uint64_t tasks = avail_max(request->tasks, count);

	if (request->tasks_per_node || shares[0].listed_tasks) {
		for (size_t i = 0; i < count; i++)
			shares[i].tasks = avail_max(request->tasks_per_node,
						    shares[i].listed_tasks);
		return;
	}

	if (request->launched_stride == AVAIL_STRIDE_PACK)
		_pack_tasks(request, shares, slots, count, tasks);
	else
		_launch_tasks(request, shares, slots, count, tasks);
	for (size_t i = 0; i < count; i++) {
		shares[i].tasks = avail_max(slots[i].taken, 1);
		slots[i].total = _announced_slots(request, &shares[i]);
	}

	/* Only srun hands out GPUs, so the announcement has no say in those. */
	if (!request->tasks_given || (request->unit == AVAIL_PER_GPU))
		return;
	avail_layout(tasks, request->announced_stride, slots, count);
	for (size_t i = 0; i < count; i++)
		shares[i].tasks = avail_max(shares[i].tasks, slots[i].taken);
}

static void _place_gpus(const struct avail_request *request,
			struct avail_share *shares,
			struct avail_task_slots *slots, size_t count)
{
	uint64_t gpus = request->gpus_per_job;

	if (request->gpus_per_node || request->gpus_per_task || !gpus) {
		for (size_t i = 0; i < count; i++)
			shares[i].gpus_used =
				avail_max(request->gpus_per_node,
					  avail_mul(request->gpus_per_task,
						    shares[i].tasks));
		return;
	}

	for (size_t i = 0; i < count; i++)
		slots[i].total = _slots(avail_min(
			shares[i].gpus, _affordable_gpus(request, &shares[i])));
	if (avail_layout(gpus, AVAIL_STRIDE_EVEN, slots, count)) {
		for (size_t i = 0; i < count; i++)
			slots[i].total = _slots(shares[i].gpus);
		avail_layout(gpus, AVAIL_STRIDE_EVEN, slots, count);
	}
	for (size_t i = 0; i < count; i++)
		shares[i].gpus_used = slots[i].taken;
}

/* The memory for the CPUs of so many tasks, and those asked for otherwise. */
static uint64_t _cpu_memory(const struct avail_request *request,
			    const struct avail_share *share, uint64_t tasks)
{
	uint64_t cpus = tasks * _cpus_per_task(request);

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

static uint64_t _cons_tres_hold(const struct avail_request *request,
				const struct avail_share *share)
{
	if (request->unit == AVAIL_PER_CPU)
		return avail_mul(request->mb, share->cpus);
	if (request->unit == AVAIL_PER_GPU)
		return avail_mul(request->mb, request->whole_node ?
						      share->all_gpus :
						      share->gpus_used);
	return request->mb ? request->mb : share->usable_mb;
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
		return _capped(_cons_tres_hold(request, share), for_tasks,
			       share);
	case AVAIL_RULE_GPUS:
		return for_gpus;
	case AVAIL_RULE_ALL_GPUS:
		return _capped(_cons_tres_hold(request, share), for_gpus,
			       share);
	case AVAIL_RULE_NODE:
		if (request->policy == AVAIL_POLICY_CAPPED)
			return share->usable_mb;
		return _limited(
			_limited(share->usable_mb, request->max_mb_per_node),
			avail_mul(request->max_mb_per_cpu, share->cpus));
	default:
		return _cons_tres_hold(request, share);
	}
}

/* cons_tres adds up CPUs, and forgets that a task cannot span two nodes. */
static bool _tasks_have_cpus(const struct avail_request *request,
			     const struct avail_share *shares, size_t count)
{
	uint64_t slots = 0;

	if (request->overcommit || !request->tasks_given)
		return true;
	/* For a job with GPUs it can also overlook --ntasks-per-node. */
	if (request->tasks_per_node)
		return avail_mul(request->tasks_per_node, count) >=
		       request->task_total;
	for (size_t i = 0; i < count; i++)
		slots += _announced_slots(request, &shares[i]);
	return slots >= request->tasks;
}

/* After an update, srun may have more tasks than --ntasks-per-node allows. */
static bool _overflows_nodes(const struct avail_request *request, size_t count)
{
	return request->max_tasks_per_node &&
	       (request->tasks > avail_mul(request->max_tasks_per_node, count));
}

/* Such an srun deals its tasks by CPUs, and stops where the memory does. */
static bool _overflow_has_memory(const struct avail_request *request,
				 const struct avail_share *shares, size_t count)
{
	uint64_t cpus = 0;

	if (!_overflows_nodes(request, count) || !request->task_total ||
	    request->overcommit || (request->unit != AVAIL_PER_CPU))
		return true;
	for (size_t i = 0; i < count; i++)
		cpus = avail_add(cpus,
				 avail_div(shares[i].room_mb, request->mb));
	return cpus >= (request->tasks * _cpus_per_task(request));
}

/* Packing, srun goes by the announced CPUs, even against --ntasks-per-node. */
static bool _srun_may_overfill(const struct avail_request *request,
			       const struct avail_share *share)
{
	if (request->launched_stride == AVAIL_STRIDE_PACK)
		return true;
	/* So it does by planes, which matters where memory cannot stop it. */
	return (request->launched_stride > AVAIL_STRIDE_EVEN) &&
	       avail_srun_ignores_memory(request) &&
	       (_affordable_tasks(request, share) <
		(share->cpus / _cpus_per_task(request)));
}

static uint32_t _cpus_to_announce(const struct avail_request *request,
				  const struct avail_share *share, size_t count)
{
	/* Told of fewer CPUs, a step that has its GPUs would wait for ever. */
	if (request->srun_packs_by_gpus)
		return share->cpus;
	if (!_srun_may_overfill(request, share) || request->overcommit ||
	    (count == 1) || _overflows_nodes(request, count) ||
	    (avail_rule(request) == AVAIL_RULE_NODE))
		return share->cpus;
	return _limited(share->cpus, avail_max(request->tasks_per_node,
					       request->max_tasks_per_node) *
					     _cpus_per_task(request));
}

/* The CPUs that srun may count for a task: with --ntasks-per-core, cores. */
static uint64_t _charged_cpus(const struct avail_request *request,
			      const struct avail_share *share)
{
	uint64_t core = request->max_tasks_per_core ?
				avail_max(share->cpus_per_core, 1) :
				1;

	return (_cpus_per_task(request) + core - 1) / core * core;
}

/* The fewest tasks that srun could see room for on the node. */
static uint32_t _surest_slots(const struct avail_request *request,
			      const struct avail_share *share)
{
	uint64_t cpus = share->cpus;

	if (request->unit == AVAIL_PER_CPU)
		cpus = avail_min(cpus, share->room_mb / request->mb);
	return _slots(avail_min(cpus / _charged_cpus(request, share),
				_launchable_tasks(request, share)));
}

/*
 * With one task to a core, srun counts the memory of all its threads. It deals
 * the tasks that are then left to each node in turn, even to one that is full.
 */
static bool _leftovers_have_cpus(const struct avail_request *request,
				 const struct avail_share *shares, size_t count)
{
	uint64_t left = request->tasks;
	bool by_cores = false;

	if ((request->max_tasks_per_core != 1) || request->overcommit ||
	    request->max_tasks_per_node || shares[0].listed_tasks ||
	    (avail_rule(request) != AVAIL_RULE_TASKS))
		return true;
	for (size_t i = 0; i < count; i++) {
		by_cores |= (shares[i].cpus_per_core > _cpus_per_task(request));
		left = avail_sub(left, _surest_slots(request, &shares[i]));
	}
	for (size_t i = 0; by_cores && left && (i < count); i++) {
		uint64_t tasks = _surest_slots(request, &shares[i]) +
				 (left / count) + (i < (left % count));

		if (tasks > _slots(shares[i].cpus / _cpus_per_task(request)))
			return false;
	}
	return true;
}

static bool _size(const struct avail_request *request,
		  struct avail_share *shares, struct avail_task_slots *slots,
		  size_t count)
{
	bool fits = _tasks_have_cpus(request, shares, count) &&
		    _overflow_has_memory(request, shares, count) &&
		    _leftovers_have_cpus(request, shares, count);

	_place_tasks(request, shares, slots, count);
	_place_gpus(request, shares, slots, count);
	for (size_t i = 0; i < count; i++) {
		shares[i].hold_mb = _hold(request, &shares[i]);
		shares[i].most_tasks = 0;
		fits &= (shares[i].hold_mb <= shares[i].room_mb);
	}
	return fits;
}

/* srun may have made the total up, for fewer nodes than the job then got. */
static bool _may_fill_each_node(const struct avail_request *request)
{
	return request->max_tasks_per_node && !request->tasks_per_node &&
	       !(request->task_total % request->max_tasks_per_node);
}

/*
 * The layout is certain if srun counts CPUs as the job does, or if it deals
 * evenly and no node runs out. Otherwise this returns the most tasks that a
 * node could get: no even deal goes higher than that with the fewest slots.
 */
static uint64_t _most_tasks_in_doubt(const struct avail_request *request,
				     const struct avail_share *shares,
				     struct avail_task_slots *slots,
				     size_t count)
{
	uint64_t tasks = avail_max(request->tasks, count), most = 0, unplaced;
	bool by_cores = false;

	for (size_t i = 0; i < count; i++) {
		by_cores |= (_charged_cpus(request, &shares[i]) >
			     _cpus_per_task(request));
		slots[i].total = _surest_slots(request, &shares[i]);
	}
	if ((count == 1) || shares[0].listed_tasks)
		return 0;
	if (_overflows_nodes(request, count))
		return tasks;
	if (request->srun_packs_by_gpus && request->max_tasks_per_node)
		return avail_max(tasks,
				 avail_mul(request->tasks_per_node, count));
	if (_may_fill_each_node(request))
		return request->max_tasks_per_node;
	if (!by_cores && !request->srun_lacks_cpus_per_task)
		return 0;

	tasks = avail_max(tasks, avail_mul(request->tasks_per_node, count));
	if (request->launched_stride == AVAIL_STRIDE_PACK)
		return tasks;
	if (request->launched_stride > AVAIL_STRIDE_EVEN)
		return tasks - count + 1;

	unplaced = avail_layout(tasks, AVAIL_STRIDE_EVEN, slots, count);
	for (size_t i = 0; i < count; i++)
		most = avail_max(most, slots[i].taken + unplaced);
	if (by_cores || unplaced)
		return most;
	for (size_t i = 0; i < count; i++)
		if (slots[i].taken != (tasks / count + (i < (tasks % count))))
			return most;
	return 0;
}

/* A packing srun may leave nodes out, and want all of --gpus on the others. */
static uint64_t _gpus_of_tasks(const struct avail_request *request,
			       uint64_t tasks)
{
	if (request->gpus_per_task || request->gpus_per_node ||
	    (request->launched_stride != AVAIL_STRIDE_PACK))
		return avail_mul(tasks, request->gpus_per_task);
	return request->gpus_per_job;
}

/* What so many tasks could ask of the node, by any count that srun may use. */
static uint64_t _memory_of_tasks(const struct avail_request *request,
				 const struct avail_share *share,
				 uint64_t tasks)
{
	uint64_t units = avail_max(
		tasks * _cpus_per_task(request),
		avail_min(tasks * _charged_cpus(request, share), share->cpus));

	if (request->unit == AVAIL_PER_GPU)
		units = avail_min(_gpus_of_tasks(request, tasks), share->gpus);
	return avail_mul(request->mb, units);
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
	most = _most_tasks_in_doubt(request, shares, slots, count);
	for (size_t i = 0; i < count; i++) {
		struct avail_share *share = &shares[i];
		uint64_t tasks = avail_min(most, share->cpus);
		/* A node with none of the job's GPUs still gets tasks. */
		uint64_t mb = avail_min(
			avail_max(_memory_of_tasks(request, share, tasks),
				  request->mb),
			share->room_mb);

		if (mb > share->hold_mb) {
			share->hold_mb = mb;
			share->most_tasks = avail_max(tasks, share->tasks);
		}
	}
}

static void _trim(const struct avail_request *request,
		  struct avail_share *share)
{
	uint64_t tasks = _slots(_affordable_tasks(request, share));

	share->announced_cpus = avail_min(share->announced_cpus,
					  tasks * _cpus_per_task(request));
}

/*
 * Told of the same CPUs on each node, a packing srun that lacks the job's -c
 * takes too few nodes. If the first cannot afford that, announce only the CPUs
 * of each node's tasks, as Slurm does without --exclusive.
 */
static void _announce_tasks_only(const struct avail_request *request,
				 struct avail_share *shares, size_t count)
{
	enum avail_rule rule = avail_rule(request);
	bool trimmed = (shares[0].announced_cpus < shares[0].cpus);

	if ((request->launched_stride != AVAIL_STRIDE_PACK) ||
	    !request->srun_lacks_cpus_per_task || !request->tasks_given ||
	    request->overcommit || (count == 1) ||
	    _overflows_nodes(request, count) ||
	    ((rule != AVAIL_RULE_TASKS) &&
	     ((rule != AVAIL_RULE_ALL_CPUS) || !trimmed)) ||
	    (_affordable_tasks(request, &shares[0]) >=
	     avail_min(request->tasks, shares[0].cpus)))
		return;
	for (size_t i = 0; i < count; i++)
		shares[i].announced_cpus =
			avail_min(shares[i].announced_cpus,
				  shares[i].tasks * _cpus_per_task(request));
}

/*
 * With -c and no task count, srun starts as many tasks as the announced CPUs
 * allow. Unless they use every CPU of the job, each takes whole cores, and the
 * step never starts if those run out. A capped node can bring that upon a job
 * that cons_tres would have given only the other nodes.
 */
static void _announce_whole_cores(const struct avail_request *request,
				  struct avail_share *shares, size_t count)
{
	uint64_t per_task = _cpus_per_task(request);
	bool capped = false, left_over = false;

	if (request->tasks_given || (count == 1) ||
	    (avail_rule(request) != AVAIL_RULE_ALL_CPUS))
		return;
	for (size_t i = 0; i < count; i++) {
		capped |= (shares[i].hold_mb <
			   _cons_tres_hold(request, &shares[i]));
		left_over |= ((shares[i].announced_cpus % per_task) != 0);
	}
	if (!capped || !left_over)
		return;

	for (size_t i = 0; i < count; i++) {
		uint64_t core = avail_max(shares[i].cpus_per_core, 1);
		uint64_t tasks =
			shares[i].cpus / core / ((per_task + core - 1) / core);

		if ((per_task > core) && tasks &&
		    (tasks < (shares[i].announced_cpus / per_task)))
			shares[i].announced_cpus = tasks * per_task;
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

	for (size_t i = 0; i < count; i++)
		shares[i].announced_cpus =
			_cpus_to_announce(request, &shares[i], count);
	fits = _size(request, shares, slots, count);

	if (!fits && (trim == AVAIL_MAY_TRIM)) {
		for (size_t i = 0; i < count; i++)
			_trim(request, &shares[i]);
		fits = _size(request, shares, slots, count);
	}
	if (fits) {
		_allow_for_doubt(request, shares, slots, count);
		_announce_tasks_only(request, shares, count);
		_announce_whole_cores(request, shares, count);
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
	if (share->hold_mb >= _cons_tres_hold(request, share))
		return false;
	/* With no task count, srun starts a task on every CPU. */
	if ((rule == AVAIL_RULE_ALL_CPUS) || !request->tasks_given)
		return true;
	return request->overcommit && (share->hold_mb == share->usable_mb);
}
