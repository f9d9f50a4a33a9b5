/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What keeps a pending job off one node. */

#include "model/node_fit.h"

#include "model/node_usage.h"
#include "model/sockets.h"
#include "slurm/lost_memory.h"
#include "slurm/node.h"

struct portion node_fit_whole_job(const struct job_request *request)
{
	return (struct portion){ request->tasks, request->sizing.gpus_per_job };
}

struct portion node_fit_least(const struct job_request *request,
			      struct portion left, uint64_t others,
			      struct portion each)
{
	const struct avail_request *sizing = &request->sizing;
	uint32_t tasks = avail_sub(left.tasks, avail_mul(others, each.tasks));
	uint64_t gpus = avail_sub(left.gpus, avail_mul(others, each.gpus));

	if (!sizing->overcommit)
		tasks = MAX(tasks, sizing->tasks_per_node);
	return (struct portion){
		.tasks = MAX(tasks, 1),
		.gpus = avail_max(gpus, avail_min(sizing->gpus_per_job, 1)),
	};
}

static uint64_t _gpus_for(const struct job_request *request,
			  struct portion part)
{
	const struct avail_request *sizing = &request->sizing;

	return avail_max(avail_max(sizing->gpus_per_node, part.gpus),
			 avail_mul(sizing->gpus_per_task, part.tasks));
}

static uint64_t _cpus_for(const struct job_request *request,
			  const node_info_t *node, struct portion part)
{
	return job_request_cpus(request, node, part.tasks,
				_gpus_for(request, part));
}

uint32_t node_fit_cpus(const struct job_request *request,
		       const node_info_t *node, const struct avail_share *share,
		       struct portion part)
{
	struct avail_share unspecialized = *share;
	uint64_t cpus;

	if (request->sizing.whole_node)
		return share->cpus;
	/* With specialized cores, floor 1 allows for every socket. */
	if (request->sizing.whole_sockets)
		unspecialized.cpus =
			job_request_usable_cpus(request, node, node->cpus);
	cpus = avail_cpus_if_shared(&request->sizing, &unspecialized,
				    part.tasks);
	cpus = avail_min(cpus, share->cpus);
	return avail_min(avail_max(_cpus_for(request, node, part), cpus),
			 UINT32_MAX);
}

/*
 * The memory that the job needs on the node if so many of its tasks are there.
 */
static uint64_t _hold(const struct fit_test *test, const struct node_fit *fit,
		      uint32_t tasks)
{
	struct job_request packed = test->request, *request = &packed;
	struct portion part = { tasks, test->least.gpus };
	struct avail_request sizing = request->sizing;
	struct avail_share share = fit->share;

	if (!request->sizing.counts_memory)
		return (sizing.unit == AVAIL_PER_NODE) ? sizing.mb : 0;
	/* Where memory is short, cons_tres keeps to the fewest sockets. */
	packed.sizing.deals_cores_to_sockets = false;
	sizing.tasks = part.tasks;
	sizing.tasks_per_node = 0;
	sizing.gpus_per_job = part.gpus;
	share.max_tasks = 0;
	share.gpus = avail_max(share.gpus, _gpus_for(request, part));
	share.cpus = node_fit_cpus(request, fit->node, &share, part);
	/* Those sockets may be the ones with the specialized cores. */
	if (sizing.whole_sockets && !sizing.whole_node)
		share.cpus = avail_max(
			avail_sub(share.cpus,
				  fit->node->cpus - fit->node->cpus_efctv),
			_cpus_for(request, fit->node, part));
	return avail_least_room(&sizing, &share, 1);
}

static uint32_t _tasks_within(const struct fit_test *test,
			      const struct node_fit *fit, uint64_t mb)
{
	uint32_t enough = 0;
	uint32_t too_many = job_request_task_slots(&test->request, &fit->share);

	if (_hold(test, fit, too_many) <= mb)
		return too_many;
	while ((too_many - enough) > 1) {
		uint32_t middle = (enough + too_many) / 2;

		if (_hold(test, fit, middle) <= mb)
			enough = middle;
		else
			too_many = middle;
	}
	return enough;
}

static uint32_t _shortage(const struct figures *figures, enum cause lasting,
			  enum cause passing)
{
	if (figures->needed > figures->usable)
		return CAUSE_BIT(lasting);
	if (figures->needed > avail_sub(figures->usable, figures->allocated))
		return CAUSE_BIT(passing);
	return 0;
}

static void _judge_memory(const struct fit_test *test, struct node_fit *fit,
			  uint64_t taken)
{
	const struct avail_request *sizing = &test->request.sizing;
	struct room *tasks = &fit->tasks_by_memory;
	uint64_t usable = fit->share.room_mb;

	if (!test->request.sizing.counts_memory)
		taken = 0;
	fit->memory = (struct figures){ _hold(test, fit, test->least.tasks),
					usable, taken };
	fit->causes |= _shortage(&fit->memory, CAUSE_MEMORY_TOO_SMALL,
				 CAUSE_MEMORY_ALLOCATED);
	tasks->now = tasks->idle = _tasks_within(test, fit, usable);
	if (!taken)
		return;
	tasks->now = _tasks_within(test, fit, avail_sub(usable, taken));

	/* DefMemPerCPU=0 holds nothing, yet cons_tres wants it all free. */
	if (!sizing->mb && (sizing->unit == AVAIL_PER_CPU)) {
		fit->causes |= CAUSE_BIT(CAUSE_MEMORY_ALLOCATED);
		tasks->now = 0;
	}
}

static struct room _slots(const struct job_request *request,
			  struct avail_share share, uint64_t idle_cpus,
			  uint64_t spare_cpus)
{
	struct room room;

	share.cpus = idle_cpus;
	room.idle = job_request_task_slots(request, &share);
	share.cpus = spare_cpus;
	room.now = job_request_task_slots(request, &share);
	return room;
}

static void _narrow(struct room *room, struct room other)
{
	room->idle = avail_min(room->idle, other.idle);
	room->now = avail_min(room->now, other.now);
}

static uint64_t _cpus_of_cores(const node_info_t *node,
			       const struct avail_share *share, uint32_t cores)
{
	return avail_mul(cores, share->cpus) /
	       avail_max(avail_mul(node->sockets, node->cores), 1);
}

/* Narrow what _judge_cpus() found to the cores of the job's own reservation. */
static void _judge_own_cores(const struct job_request *request,
			     struct node_fit *fit,
			     const struct node_usage *usage)
{
	struct avail_share share = fit->share;
	uint64_t own_cpus =
		_cpus_of_cores(fit->node, &share, fit->reserved.own_cores);
	uint64_t taken =
		avail_sub(job_request_usable_cpus(request, fit->node,
						  usage->own_reservation_cpus),
			  avail_mul(own_cpus, node_usage_shares(request) - 1));
	struct room room =
		_slots(request, share, own_cpus, avail_sub(own_cpus, taken));
	struct figures figures = { request->sizing.whole_node ?
					   share.cpus :
					   fit->cpus.needed,
				   own_cpus, taken };
	uint32_t shortage =
		_shortage(&figures, CAUSE_RESERVATION, CAUSE_CPUS_ALLOCATED);

	fit->causes |= shortage;
	if (!(fit->causes & CAUSES_LASTING) && (shortage || !fit->causes)) {
		fit->cpus = figures;
		fit->cpus_bound = "in its reservation";
	}
	_narrow(&fit->tasks_unreserved, room);
}

uint32_t node_fit_spec_cpus_in_limit(const struct job_request *request,
				     const node_info_t *node)
{
	return (COMPAT_SPEC_CPUS_COUNT_AT_SUBMIT && !request->job->job_id) ?
		       (node->cpus - node->cpus_efctv) :
		       0;
}

static void _judge_cpus(const struct fit_test *test, struct node_fit *fit,
			const struct node_usage *usage)
{
	struct avail_share share = fit->share;
	const struct job_request *request = &test->request;
	const node_info_t *node = fit->node;
	uint64_t limit = avail_sub(request->partition->max_cpus_per_node,
				   node_fit_spec_cpus_in_limit(request, node));
	uint64_t taken = avail_sub(
		job_request_usable_cpus(request, node, usage->cpus),
		avail_mul(share.cpus, node_usage_shares(request) - 1));
	/* MaxCPUsPerNode counts only the partition's own jobs. */
	uint64_t inside =
		avail_sub(taken, job_request_usable_cpus(request, node,
							 usage->outside_cpus));
	uint64_t spare = avail_min(avail_sub(share.cpus, taken),
				   avail_sub(limit, inside));
	uint64_t reserved, unreserved_spare;

	fit->cpus = (struct figures){
		.needed = _cpus_for(request, node, test->least),
		.usable = share.cpus,
		.allocated = taken,
	};
	fit->causes |=
		_shortage(&fit->cpus, CAUSE_CPUS_TOO_FEW, CAUSE_CPUS_ALLOCATED);
	if (request->sizing.whole_node && (share.cpus > limit))
		fit->cpus.needed = MAX(fit->cpus.needed, share.cpus);
	if (fit->cpus.needed > limit) {
		fit->causes |= CAUSE_BIT(CAUSE_LIMIT);
	} else if ((fit->cpus.needed > spare) &&
		   (fit->cpus.needed <= avail_sub(share.cpus, taken))) {
		fit->causes |= CAUSE_BIT(CAUSE_CPUS_ALLOCATED);
		fit->cpus.usable = limit;
		fit->cpus.allocated = inside;
		fit->cpus_bound = "under its partition's MaxCPUsPerNode";
	}

	reserved = _cpus_of_cores(node, &share, fit->reserved.cores);
	/* What jobs have taken within a reservation is not to count twice. */
	unreserved_spare = avail_sub(
		spare, avail_sub(reserved,
				 job_request_usable_cpus(
					 request, node, usage->reserved_cpus)));
	if (reserved && (request->sizing.whole_node ||
			 ((fit->cpus.needed <= spare) &&
			  (fit->cpus.needed > unreserved_spare))))
		fit->causes |= CAUSE_BIT(CAUSE_RESERVATION);

	fit->tasks_by_cpus =
		_slots(request, share, avail_min(share.cpus, limit), spare);
	fit->tasks_unreserved =
		_slots(request, share,
		       avail_min(avail_sub(share.cpus, reserved), limit),
		       unreserved_spare);
}

/* Narrow what _judge_cpus() found to the sockets that suit the job. */
static void _judge_sockets(const struct fit_test *test, struct node_fit *fit,
			   bool preempt)
{
	struct figures count, cpus;
	struct socket_fit found;
	uint32_t too_few, lack;
	struct room tasks;

	if (!sockets_judge(test, fit->node, preempt, &found))
		return;
	count = (struct figures){ found.sockets_needed, found.idle.sockets,
				  avail_sub(found.idle.sockets,
					    found.now.sockets) };
	cpus = (struct figures){ fit->cpus.needed, found.idle.cpus,
				 avail_sub(found.idle.cpus, found.now.cpus) };
	too_few = _shortage(&count, CAUSE_CPUS_TOO_FEW, CAUSE_CPUS_ALLOCATED);
	lack = too_few |
	       _shortage(&cpus, CAUSE_CPUS_TOO_FEW, CAUSE_CPUS_ALLOCATED);
	/* A graver cause keeps its own figures. */
	if (cause_first(lack) < cause_first(fit->causes)) {
		fit->by_socket = true;
		fit->cpus = cpus;
		fit->cpus_bound = found.wish.beside_gpu ?
					  "on the sockets of its GPUs" :
					  "on the sockets that suit it";
		if ((cause_first(too_few) == cause_first(lack)) &&
		    !found.wish.beside_gpu)
			fit->sockets = count;
		fit->cores_on_each = MAX(found.wish.cores_on_each, 1);
	}
	fit->causes |= lack;
	tasks = _slots(&test->request, fit->share, found.idle.cpus,
		       found.now.cpus);
	_narrow(&fit->tasks_by_cpus, tasks);
	_narrow(&fit->tasks_unreserved, tasks);
}

/* How many times its count in a job's list a node must have. */
static uint64_t _multiple(const struct fit_test *test, const char *list)
{
	const job_info_t *job = test->request.job;

	if (list == job->tres_per_task)
		return test->least.tasks;
	if ((list == job->tres_per_socket) &&
	    (job->sockets_per_node < NO_VAL16))
		return MAX(job->sockets_per_node, 1);
	return 1;
}

static void _judge_one_gres(struct node_fit *fit, const struct gres *gres,
			    uint64_t taken)
{
	struct figures figures = { gres->count,
				   gres_count(fit->node->gres, gres), taken };
	uint32_t shortage = gres_is_gpu(gres) ?
				    _shortage(&figures, CAUSE_GPUS_TOO_FEW,
					      CAUSE_GPUS_ALLOCATED) :
				    _shortage(&figures, CAUSE_GRES_TOO_FEW,
					      CAUSE_GRES_ALLOCATED);

	if (!fit->gres_asked.name[0] ||
	    (cause_first(shortage) < cause_first(fit->causes))) {
		fit->gres = figures;
		fit->gres_asked = *gres;
	}
	fit->causes |= shortage;
}

/* The GPUs that the idle node has the CPUs and memory for. */
static uint64_t _usable_gpus(const struct job_request *request,
			     const struct avail_share *share)
{
	const struct avail_request *sizing = &request->sizing;
	uint64_t gpus = avail_min(share->gpus,
				  avail_div(share->cpus, sizing->cpus_per_gpu));
	uint64_t units =
		(sizing->unit == AVAIL_PER_GPU) ? 1 : sizing->cpus_per_gpu;

	if (!request->sizing.counts_memory || (sizing->unit == AVAIL_PER_NODE))
		return gpus;
	return avail_min(
		gpus, avail_div(share->room_mb, avail_mul(sizing->mb, units)));
}

static void _judge_gres(const struct fit_test *test, struct node_fit *fit,
			bool preempt)
{
	const job_info_t *job = test->request.job;
	const char *const lists[] = { job->tres_per_node, job->tres_per_socket,
				      job->tres_per_task, job->tres_per_job };
	uint64_t gpus_taken = 0;
	struct gres gres;

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		uint64_t in_list = 0;

		for (const char *next = lists[i];
		     tres_next_gres(&next, &gres);) {
			uint64_t taken = 0;

			if (test->node_jobs)
				taken = node_usage_gres(test, fit->index,
							preempt, &gres);
			gres.count = avail_mul(gres.count,
					       _multiple(test, lists[i]));
			if ((lists[i] == job->tres_per_job) &&
			    (test->request.max_nodes > 1))
				gres.count = avail_min(
					gres.count, MAX(test->least.gpus, 1));
			_judge_one_gres(fit, &gres, taken);
			in_list += gres_is_gpu(&gres) ? taken : 0;
		}
		gpus_taken = avail_max(gpus_taken, in_list);
	}
	fit->gpus.idle = _usable_gpus(&test->request, &fit->share);
	fit->gpus.now = avail_min(fit->gpus.idle,
				  avail_sub(fit->share.gpus, gpus_taken));
}

static void _judge(const struct fit_test *test, struct node_fit *fit,
		   bool preempt)
{
	struct node_usage usage = { 0 };

	if (test->node_jobs)
		usage = node_usage_read(test, fit->index, preempt);
	_judge_gres(test, fit, preempt);
	_judge_cpus(test, fit, &usage);
	_judge_sockets(test, fit, preempt);
	if (fit->reserved.own_cores)
		_judge_own_cores(&test->request, fit, &usage);
	_judge_memory(test, fit, usage.mb);

	fit->by_oversubscribe = usage.by_oversubscribe;
	/* What the jobs there hold is beside the point: they must go. */
	if ((fit->clash = usage.clash)) {
		fit->causes &= ~CAUSES_BUSY;
		fit->causes |= CAUSE_BIT(CAUSE_EXCLUSIVE);
	}
}

static void _judge_share(const struct fit_test *test, struct node_fit *fit)
{
	struct node_fit preempting;

	if (fit->node->tmp_disk < test->request.job->pn_min_tmp_disk)
		fit->causes |= CAUSE_BIT(CAUSE_DISK_TOO_SMALL);
	if (fit->reserved.closed)
		fit->causes |= CAUSE_BIT(CAUSE_RESERVATION);
	if (test->node_jobs &&
	    (!node_is_in_service(fit->node) || IS_NODE_COMPLETING(fit->node)))
		fit->causes |= CAUSE_BIT(CAUSE_NODE_STATE);

	preempting = *fit;
	_judge(test, fit, false);
	if (!(fit->causes & CAUSES_BUSY))
		return;

	_judge(test, &preempting, true);
	/*
	 * What preemption cannot free is the cause, such as a suspended job's
	 * memory.
	 */
	if (!(preempting.causes & CAUSES_BUSY))
		preempting.causes |= CAUSE_BIT(CAUSE_PREEMPTION);
	preempting.memory = fit->memory;
	preempting.cpus = fit->cpus;
	preempting.cpus_bound = fit->cpus_bound;
	preempting.by_socket = fit->by_socket;
	preempting.sockets = fit->sockets;
	preempting.cores_on_each = fit->cores_on_each;
	preempting.gres = fit->gres;
	preempting.gres_asked = fit->gres_asked;
	*fit = preempting;
}

/* Whether waiting can help is judged on the node at its full size. */
static void _judge_with_loss(const struct fit_test *test, struct node_fit *fit)
{
	struct node_fit whole = *fit;

	_judge_share(test, &whole);
	fit->share = job_request_share_after_loss(&test->request, fit->node,
						  fit->lost_mb);
	_judge_share(test, fit);

	if (whole.causes & CAUSES_LASTING) {
		*fit = whole;
	} else if ((fit->causes & CAUSE_BIT(CAUSE_MEMORY_TOO_SMALL)) ||
		   !fit->share.room_mb) {
		fit->causes = whole.causes | CAUSE_BIT(CAUSE_MEMORY_LOST);
	}
	fit->tasks_without_loss = whole.tasks_by_memory;
	fit->gpus_without_loss = whole.gpus;
}

void node_fit_judge(const struct fit_test *test, struct node_fit *fit)
{
	fit->partition = test->request.partition;
	fit->share = job_request_share(&test->request, fit->node);
	if (test->node_jobs && test->request.sizing.counts_memory)
		fit->lost_mb = lost_memory_mb(test->cluster, fit->node);
	if (fit->lost_mb)
		_judge_with_loss(test, fit);
	else
		_judge_share(test, fit);
}

static bool _loss_is_gone(const struct node_fit *fit, uint32_t gone)
{
	return fit->lost_mb && (gone & CAUSE_BIT(CAUSE_MEMORY_LOST));
}

static uint64_t _room(const struct node_fit *fit, const struct room *room,
		      enum cause cause, uint32_t gone)
{
	return ((gone & CAUSE_BIT(cause)) || fit->clash) ? room->idle :
							   room->now;
}

uint64_t node_fit_gpus(const struct node_fit *fit, uint32_t gone)
{
	return _room(fit,
		     _loss_is_gone(fit, gone) ? &fit->gpus_without_loss :
						&fit->gpus,
		     CAUSE_GPUS_ALLOCATED, gone);
}

uint64_t node_fit_tasks(const struct fit_test *test, const struct node_fit *fit,
			uint32_t gone)
{
	uint64_t by_gpus = avail_div(node_fit_gpus(fit, gone),
				     test->request.sizing.gpus_per_task);
	uint64_t by_cpus = _room(fit,
				 (gone & CAUSE_BIT(CAUSE_RESERVATION)) ?
					 &fit->tasks_by_cpus :
					 &fit->tasks_unreserved,
				 CAUSE_CPUS_ALLOCATED, gone);
	uint64_t by_memory =
		_room(fit,
		      _loss_is_gone(fit, gone) ? &fit->tasks_without_loss :
						 &fit->tasks_by_memory,
		      CAUSE_MEMORY_ALLOCATED, gone);

	return avail_min(by_gpus, avail_min(by_cpus, by_memory));
}
