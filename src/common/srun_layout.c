/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where Slurm puts the tasks of a job that has whole nodes.
 *
 * Two layouts matter. Slurm announces one in SLURM_TASKS_PER_NODE, which mpirun
 * follows, and a plain srun launches another. Both come from
 * slurm_step_layout_create(), but from different counts of each node's CPUs.
 *
 * Each quirk below names the function of Slurm that causes it, the releases
 * that have it, and an example, in which X stands for --exclusive. The
 * functions are in stepmgr.c (step_mgr.c before 24.05) or slurm_step_layout.c.
 * For a new corner case, let srun_most_tasks_in_doubt() allow for more tasks,
 * rather than model it exactly.
 */

#include "srun_layout.h"

/* Every node has a slot, so that one too small shows as not fitting. */
static uint32_t _slots(uint64_t count)
{
	return avail_min(avail_max(count, 1), UINT32_MAX);
}

static uint32_t _announced_slots(const struct avail_request *request,
				 const struct avail_share *share)
{
	return _slots(share->announced_cpus / avail_cpus_per_task(request));
}

/* How many tasks the node has the memory for. */
static uint64_t _affordable_tasks(const struct avail_request *request,
				  const struct avail_share *share)
{
	uint64_t units = 0;

	if ((request->unit == AVAIL_PER_CPU) && !request->overcommit)
		units = avail_cpus_per_task(request);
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

/* How many tasks srun could place on the node, if it had memory for all. */
static uint64_t _launchable_tasks(const struct avail_request *request,
				  const struct avail_share *share)
{
	uint64_t tasks = request->overcommit ?
				 UINT32_MAX :
				 (share->cpus / avail_cpus_per_task(request));

	tasks = avail_min(tasks,
			  avail_div(share->gpus, request->gpus_per_task));
	return avail_limited(tasks, share->max_tasks);
}

/*
 * _task_layout_block(), all releases: a packing srun fills the first nodes up
 * to their announced CPUs, and leaves the others out. On nodes of 16 CPUs,
 * "-N2 -n6 -m block,pack X" launches all six tasks on the first.
 */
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

/*
 * step_layout_create(), all releases: srun limits a node's tasks by its memory
 * only if the step has a per-CPU figure. A job with --mem-per-gpu gives it
 * none, and neither does a job that is held to a node's usable memory. A step
 * may also lose the figure to avail_srun_needs_job_memory(), or from 25.05 to
 * cli_filter/cons_avail.
 */
bool srun_ignores_memory(const struct avail_request *request)
{
	enum avail_rule rule = avail_rule(request);

	if (request->unit == AVAIL_PER_GPU)
		return true;
	if (!request->tasks_given)
		return false;
	return (rule == AVAIL_RULE_ALL_CPUS) ||
	       ((rule == AVAIL_RULE_TASKS) &&
		(request->made_by_srun || request->steps_hidden));
}

/* If srun ignores memory, only fewer announced CPUs keep tasks off a node. */
static uint64_t _srun_limit(const struct avail_request *request,
			    const struct avail_share *share)
{
	if (srun_ignores_memory(request) && !request->overcommit)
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

/*
 * cons_tres's eval_nodes(), all releases: it adds up the CPUs of whole nodes,
 * and forgets that a task cannot span two. It finds "-n3 -c2 X" room on two
 * nodes of 3 CPUs.
 */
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

/*
 * _update_job(), all releases: "scontrol update NumTasks=5" on a job of
 * "-n9 --ntasks-per-node=3" can leave srun with more tasks than the job's nodes
 * may take. srun then ignores --ntasks-per-node.
 */
static bool _overflows_nodes(const struct avail_request *request, size_t count)
{
	return request->max_tasks_per_node &&
	       (request->tasks > avail_mul(request->max_tasks_per_node, count));
}

/* That srun deals tasks by CPUs, so the nodes need memory for all of them. */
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
	return cpus >= (request->tasks * avail_cpus_per_task(request));
}

/*
 * _task_layout_block() and _task_layout_plane(), all releases: with -m pack or
 * -m plane, srun fills a node up to its announced CPUs, even past
 * --ntasks-per-node. With planes that matters only to a step with no per-CPU
 * figure: "-N3 -n15 --ntasks-per-node=5 -m plane=3" would put six tasks on a
 * node that has memory for five.
 */
static bool _srun_may_overfill(const struct avail_request *request,
			       const struct avail_share *share)
{
	if (request->launched_stride == AVAIL_STRIDE_PACK)
		return true;
	return (request->launched_stride > AVAIL_STRIDE_EVEN) &&
	       srun_ignores_memory(request) &&
	       (_affordable_tasks(request, share) <
		(share->cpus / avail_cpus_per_task(request)));
}

/*
 * _pick_step_nodes(), from 23.02: a packing step with --gpus keeps to the first
 * nodes that have so many. "-N2 --ntasks-per-node=1 --gpus=2 -m block,pack X"
 * puts both tasks on one node, and would wait for ever if that node were
 * announced with one CPU.
 */
static uint32_t _cpus_to_announce(const struct avail_request *request,
				  const struct avail_share *share, size_t count)
{
	if (request->srun_packs_by_gpus)
		return share->cpus;
	if (!_srun_may_overfill(request, share) || request->overcommit ||
	    (count == 1) || _overflows_nodes(request, count) ||
	    (avail_rule(request) == AVAIL_RULE_NODE))
		return share->cpus;
	return avail_limited(share->cpus,
			     avail_max(request->tasks_per_node,
				       request->max_tasks_per_node) *
				     avail_cpus_per_task(request));
}

/*
 * _step_alloc_lps(), all releases: with --ntasks-per-core, srun charges a task
 * for whole cores. "--ntasks-per-core=1 --mem-per-cpu=100" needs 200 MB for
 * each task on a node with two threads a core.
 */
static uint64_t _charged_cpus(const struct avail_request *request,
			      const struct avail_share *share)
{
	uint64_t core = request->max_tasks_per_core ?
				avail_max(share->cpus_per_core, 1) :
				1;

	return (avail_cpus_per_task(request) + core - 1) / core * core;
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
 * _task_layout_block(), all releases: srun deals the tasks for which it found
 * no room to each node in turn, even to one whose CPUs are all taken, and the
 * step then fails. That happens to "-n13 --ntasks-per-core=1 X
 * --mem-per-cpu=390" on one node of 8 two-thread cores with 3900 MB and one of
 * 6 plain cores.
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
		by_cores |= (shares[i].cpus_per_core >
			     avail_cpus_per_task(request));
		left = avail_sub(left, _surest_slots(request, &shares[i]));
	}
	for (size_t i = 0; by_cores && left && (i < count); i++) {
		uint64_t tasks = _surest_slots(request, &shares[i]) +
				 (left / count) + (i < (left % count));

		if (tasks >
		    _slots(shares[i].cpus / avail_cpus_per_task(request)))
			return false;
	}
	return true;
}

bool srun_place(const struct avail_request *request, struct avail_share *shares,
		struct avail_task_slots *slots, size_t count)
{
	bool launches = _tasks_have_cpus(request, shares, count) &&
			_overflow_has_memory(request, shares, count) &&
			_leftovers_have_cpus(request, shares, count);

	_place_tasks(request, shares, slots, count);
	_place_gpus(request, shares, slots, count);
	return launches;
}

/*
 * srun's option handling, all releases: srun may work out -n from
 * --ntasks-per-node, for fewer nodes than the job then gets. The job cannot be
 * told from "-N3 -n4 --ntasks-per-node=2", so any node may get two tasks.
 */
static bool _may_fill_each_node(const struct avail_request *request)
{
	return request->max_tasks_per_node && !request->tasks_per_node &&
	       !(request->task_total % request->max_tasks_per_node);
}

/*
 * The layout is certain if srun counts CPUs as the job does, or if it deals
 * evenly and no node runs out. srun counts otherwise under --ntasks-per-core,
 * and before 23.11, where it does not inherit the job's -c. For an even deal
 * the result is the most that a node gets when every node has its fewest slots.
 */
uint64_t srun_most_tasks_in_doubt(const struct avail_request *request,
				  const struct avail_share *shares,
				  struct avail_task_slots *slots, size_t count)
{
	uint64_t tasks = avail_max(request->tasks, count), most = 0, unplaced;
	bool by_cores = false;

	for (size_t i = 0; i < count; i++) {
		by_cores |= (_charged_cpus(request, &shares[i]) >
			     avail_cpus_per_task(request));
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

uint64_t srun_memory_of_tasks(const struct avail_request *request,
			      const struct avail_share *share, uint64_t tasks)
{
	uint64_t units = avail_max(
		tasks * avail_cpus_per_task(request),
		avail_min(tasks * _charged_cpus(request, share), share->cpus));

	if (request->unit == AVAIL_PER_GPU)
		units = avail_min(_gpus_of_tasks(request, tasks), share->gpus);
	return avail_mul(request->mb, units);
}

void srun_announce(const struct avail_request *request,
		   struct avail_share *shares, size_t count)
{
	for (size_t i = 0; i < count; i++)
		shares[i].announced_cpus =
			_cpus_to_announce(request, &shares[i], count);
}

void srun_trim(const struct avail_request *request, struct avail_share *share)
{
	uint64_t tasks = _slots(_affordable_tasks(request, share));

	share->announced_cpus = avail_min(share->announced_cpus,
					  tasks * avail_cpus_per_task(request));
}

/*
 * _pick_step_nodes(), before 23.11 or where MaxMemPerCPU has raised -c: a
 * packing srun that lacks the job's -c takes too few nodes. In "-N2 -n3 -c2 -m
 * block,pack X --mem-per-cpu=2000" it would put all three tasks on the first.
 * If that node lacks their memory, announce only the CPUs of each node's tasks,
 * as Slurm does without --exclusive.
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
		shares[i].announced_cpus = avail_min(
			shares[i].announced_cpus,
			shares[i].tasks * avail_cpus_per_task(request));
}

/*
 * _pick_step_cores(), all releases: with -c and no task count, srun starts as
 * many tasks as the announced CPUs allow. Unless they use every CPU of the job,
 * each task takes whole cores, and the step never starts if those run out.
 * "-N2 -c3 X" finds only three tasks room on 6 cores of two threads, once the
 * other node leaves a CPU over. So a job that cons_tres could not have started
 * is announced only the tasks that have whole cores.
 */
static void _announce_whole_cores(const struct avail_request *request,
				  struct avail_share *shares, size_t count)
{
	uint64_t per_task = avail_cpus_per_task(request);
	bool reduced = false, left_over = false;

	if (request->tasks_given || (count == 1) ||
	    (avail_rule(request) != AVAIL_RULE_ALL_CPUS))
		return;
	for (size_t i = 0; i < count; i++) {
		reduced |= (shares[i].hold_mb <
			    avail_cons_tres_hold(request, &shares[i]));
		left_over |= ((shares[i].announced_cpus % per_task) != 0);
	}
	if (!reduced || !left_over)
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

void srun_settle_announcement(const struct avail_request *request,
			      struct avail_share *shares, size_t count)
{
	_announce_tasks_only(request, shares, count);
	_announce_whole_cores(request, shares, count);
}
