/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a job holds on each node: the formula, and the rounding of floor 1.
 * srun_layout.c says how many of its tasks are there.
 */

#include <stdlib.h>

#include "avail_sizing.h"
#include "srun_layout.h"

static uint64_t _gpu_cpus(const struct avail_request *request,
			  const struct avail_share *share)
{
	return avail_mul(request->cpus_per_gpu, share->gpus_used);
}

/* The CPUs of so many tasks, and those that the job needs otherwise. */
static uint64_t _cpus(const struct avail_request *request,
		      const struct avail_share *share, uint64_t tasks)
{
	uint64_t cpus = avail_max(tasks * avail_cpus_per_task(request),
				  request->min_cpus_per_node);

	if (!request->can_lack_gpu_cpus)
		cpus = avail_max(cpus, _gpu_cpus(request, share));
	return avail_min(cpus, share->cpus);
}

static uint64_t _cpu_memory(const struct avail_request *request,
			    const struct avail_share *share, uint64_t tasks)
{
	return avail_mul(request->mb, _cpus(request, share, tasks));
}

/* The node's size lowers what a job is given, but never below what it needs. */
static uint64_t _within_node(uint64_t wanted, uint64_t needed,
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
		return _within_node(_cpu_memory(request, share, share->tasks),
				    for_tasks, share);
	case AVAIL_RULE_ALL_CPUS:
		return _within_node(avail_cons_tres_hold(request, share),
				    for_tasks, share);
	case AVAIL_RULE_GPUS:
		return for_gpus;
	case AVAIL_RULE_ALL_GPUS:
		return _within_node(avail_cons_tres_hold(request, share),
				    for_gpus, share);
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
		shares[i].uncut_mb = shares[i].hold_mb;
		shares[i].rounding_mb = 0;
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
			share->hold_mb = share->uncut_mb = mb;
			share->most_tasks = avail_max(tasks, share->tasks);
		}
	}
}

/* The cores that cons_tres takes for so many CPUs and tasks. */
static uint64_t _cores(const struct avail_request *request,
		       const struct avail_share *share, uint64_t cpus,
		       uint64_t tasks)
{
	uint64_t per_task = avail_cpus_per_task(request);
	uint64_t per_core =
		avail_limited(avail_max(share->cpus_per_core, 1),
			      request->max_tasks_per_core * per_task);
	uint64_t cores = avail_div_up(cpus, per_core);

	if (request->max_tasks_per_core == 1)
		cores = avail_max(cores,
				  tasks * avail_div_up(per_task, per_core));
	return cores;
}

/* The CPUs of all the node's sockets, specialized cores included. */
static uint64_t _socket_cpus(const struct avail_share *share)
{
	return avail_mul(avail_mul(share->sockets, share->cores_per_socket),
			 share->cpus_per_core);
}

/*
 * The sockets that those cores are on. Where cons_tres could choose in more
 * than one way, as it can for GPUs, this takes the way with the most sockets.
 */
static uint64_t _sockets(const struct avail_request *request,
			 const struct avail_share *share, uint64_t cores,
			 uint64_t tasks)
{
	uint64_t per_task = avail_cpus_per_task(request);
	uint64_t per_socket = avail_max(share->cores_per_socket, 1);
	uint64_t task_cores = _cores(request, share, per_task, 1);
	uint64_t sockets = avail_div_up(cores, per_socket);

	/* A specialized core leaves the sockets unequal. */
	if (share->gpus_used || (share->cpus < _socket_cpus(share)))
		return share->sockets;
	if (!request->deals_cores_to_sockets)
		return sockets;
	/* Cores go to the sockets in turn, but a task with -c keeps to one. */
	if ((per_task == 1) || (task_cores > per_socket) ||
	    (cores > (tasks * task_cores)))
		return cores;
	return avail_max(sockets, avail_div_up(tasks, per_socket / task_cores));
}

uint64_t avail_cpus_if_shared(const struct avail_request *request,
			      const struct avail_share *share, uint64_t tasks)
{
	/* Every node gets the CPUs of --ntasks-per-node, used or not. */
	uint64_t least =
		avail_max(request->pn_min_cpus, _gpu_cpus(request, share));
	uint64_t cpus = avail_max(_cpus(request, share, tasks),
				  avail_min(least, share->cpus));
	uint64_t cores = _cores(request, share, cpus, tasks);
	uint64_t most = share->cpus;

	/* To be beside its GPUs, a job can get a core on every socket. */
	if (request->binds_gpus && share->gpus_used && (share->sockets > 1)) {
		cores = avail_max(cores, share->sockets);
		cpus = avail_mul(cores, avail_max(share->cpus_per_core, 1));
	}
	/* A whole socket counts with the node's specialized cores in it. */
	if (request->whole_sockets && !request->has_core_spec)
		most = avail_max(most, _socket_cpus(share));
	if (request->whole_sockets)
		cores = avail_max(
			cores, avail_mul(_sockets(request, share, cores, tasks),
					 share->cores_per_socket));
	/* With --gpus, cons_tres goes by whole cores even under CR_CPU. */
	if (request->whole_cores || (share->gpus_used && request->gpus_per_job))
		cpus = avail_mul(cores, avail_max(share->cpus_per_core, 1));
	return avail_min(cpus, most);
}

/*
 * Floor 1: without --exclusive, Slurm gives a job whole cores or sockets, and
 * the memory of all their CPUs. So "-n1 --mem-per-cpu=100" holds 200 MB on a
 * core of two threads, and a job may rely on that. The rounding is added after
 * the job is known to fit, and only as far as the node has room. So it never
 * keeps a job off a node.
 */
static void _round_up(const struct avail_request *request,
		      struct avail_share *share)
{
	uint64_t tasks = avail_max(share->tasks, share->most_tasks);
	uint64_t mb = avail_mul(request->mb,
				avail_cpus_if_shared(request, share, tasks));

	share->uncut_mb = avail_max(mb, share->hold_mb);
	share->rounding_mb =
		avail_min(share->uncut_mb, share->room_mb) - share->hold_mb;
	share->hold_mb += share->rounding_mb;
}

static bool _is_rounded(const struct avail_request *request)
{
	return (request->policy == AVAIL_POLICY_REQUESTED) &&
	       (avail_rule(request) == AVAIL_RULE_TASKS);
}

void avail_cut_rounding(struct avail_share *share, uint64_t most_mb)
{
	uint64_t cut_mb = avail_sub(share->rounding_mb, most_mb);

	share->rounding_mb -= cut_mb;
	share->hold_mb -= cut_mb;
}

uint64_t avail_total_mb(const struct avail_share *shares, size_t count,
			uint64_t most_rounding_mb)
{
	uint64_t mb = 0;

	for (size_t i = 0; i < count; i++)
		mb = avail_add(mb, shares[i].hold_mb -
					   avail_sub(shares[i].rounding_mb,
						     most_rounding_mb));
	return mb;
}

void avail_limit_rounding(struct avail_share *shares, size_t count,
			  avail_allows_f allows, const void *arg)
{
	uint64_t allowed = 0, too_much = 0;

	for (size_t i = 0; i < count; i++)
		too_much = avail_max(too_much, shares[i].rounding_mb);
	if (!too_much || allows(avail_total_mb(shares, count, too_much), arg))
		return;

	/* Spare the search to a job that is over a limit anyway. */
	if (!allows(avail_total_mb(shares, count, 0), arg))
		too_much = 0;
	while (too_much > (allowed + 1)) {
		uint64_t middle = allowed + ((too_much - allowed) / 2);

		if (allows(avail_total_mb(shares, count, middle), arg))
			allowed = middle;
		else
			too_much = middle;
	}
	for (size_t i = 0; i < count; i++)
		avail_cut_rounding(&shares[i], allowed);
}

uint64_t avail_room_wanted(const struct avail_share *shares, size_t count)
{
	uint64_t most_mb = 0;
	bool cut = false;

	for (size_t i = 0; i < count; i++) {
		cut |= (shares[i].uncut_mb > shares[i].room_mb);
		most_mb = avail_max(most_mb, shares[i].uncut_mb);
	}
	return cut ? most_mb : 0;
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
	if (fits && _is_rounded(request))
		for (size_t i = 0; i < count; i++)
			_round_up(request, &shares[i]);

	free(slots);
	return fits;
}

/* The node with the least of the job that it could get. */
static struct avail_share _least_share(const struct avail_request *request,
				       const struct avail_share *node,
				       uint32_t max_nodes)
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
	return share;
}

uint64_t avail_least_hold(const struct avail_request *request,
			  const struct avail_share *node, uint32_t max_nodes)
{
	return _least_share(request, node, max_nodes).hold_mb;
}

uint64_t avail_least_room(const struct avail_request *request,
			  const struct avail_share *node, uint32_t max_nodes)
{
	struct avail_share share = _least_share(request, node, max_nodes);
	uint64_t gpus = request->whole_node ? share.all_gpus : share.gpus_used;

	if (request->policy != AVAIL_POLICY_CONS_TRES)
		return share.hold_mb;
	return avail_max(share.hold_mb,
			 avail_mul(request->replaced_mb_per_gpu, gpus));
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
		*most_mb = shares[0].hold_mb - shares[0].rounding_mb;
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

bool avail_srun_needs_job_memory(const struct avail_request *request,
				 const struct avail_share *shares, size_t count)
{
	uint64_t tasks = avail_max(request->tasks,
				   avail_mul(request->tasks_per_node, count));
	uint64_t cpus = avail_mul(tasks, avail_cpus_per_task(request));

	if (!request->made_by_srun || (avail_rule(request) != AVAIL_RULE_TASKS))
		return false;
	for (size_t i = 0; request->steps_hidden && (i < count); i++)
		if (shares[i].hold_mb <
		    avail_cons_tres_hold(request, &shares[i]))
			return true;
	return avail_total_mb(shares, count, UINT64_MAX) >
	       avail_mul(request->mb, cpus);
}
