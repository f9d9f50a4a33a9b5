/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What keeps a pending job off one node. */

#include "fit/node_fit.h"

#include "fit/node_usage.h"
#include "slurm/node.h"

#define CLOSED_STATES                                                 \
	(NODE_STATE_DRAIN | NODE_STATE_FAIL | NODE_STATE_COMPLETING | \
	 NODE_STATE_INVALID_REG | NODE_STATE_POWERING_DOWN |          \
	 NODE_STATE_REBOOT_REQUESTED | NODE_STATE_REBOOT_ISSUED)

/* Slurm starts a node that is powered down when a job needs it. */
static bool _takes_jobs(const node_info_t *node)
{
	if (IS_NODE_DOWN(node) || IS_NODE_FUTURE(node) ||
	    (node->node_state & CLOSED_STATES))
		return false;
	return !IS_NODE_NO_RESPOND(node) || IS_NODE_POWERED_DOWN(node) ||
	       IS_NODE_POWERING_UP(node);
}

static uint64_t _gpus_for(const struct trial *trial, uint32_t tasks)
{
	const struct avail_request *request = &trial->demand.request;

	return avail_max(avail_max(request->gpus_per_node, trial->least.gpus),
			 avail_mul(request->gpus_per_task, tasks));
}

/* What the job holds on the node if so many of its tasks are there. */
static uint64_t _hold(const struct trial *trial, const node_info_t *node,
		      struct avail_share share, uint32_t tasks)
{
	struct avail_request part = trial->demand.request;

	if (!trial->demand.counts_memory)
		return (part.unit == AVAIL_PER_NODE) ? part.mb : 0;
	part.tasks = tasks;
	part.tasks_per_node = 0;
	part.gpus_per_job = trial->least.gpus;
	share.max_tasks = 0;
	share.gpus = avail_max(share.gpus, _gpus_for(trial, tasks));
	if (!part.whole_node)
		share.cpus = demand_cpus(&trial->demand, node, tasks,
					 _gpus_for(trial, tasks));
	return avail_least_hold(&part, &share, 1);
}

static uint32_t _tasks_within(const struct trial *trial,
			      const node_info_t *node,
			      const struct avail_share *share, uint64_t mb)
{
	uint32_t enough = 0, too_many = demand_seats(&trial->demand, share);

	if (_hold(trial, node, *share, too_many) <= mb)
		return too_many;
	while ((too_many - enough) > 1) {
		uint32_t middle = (enough + too_many) / 2;

		if (_hold(trial, node, *share, middle) <= mb)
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

static void _judge_memory(const struct trial *trial, struct verdict *verdict,
			  const struct avail_share *share, uint64_t taken)
{
	const node_info_t *node = verdict->node;

	verdict->memory = (struct figures){
		.needed = _hold(trial, node, *share, trial->least.tasks),
		.usable = share->room_mb,
		.allocated = trial->demand.counts_memory ? taken : 0,
	};
	verdict->causes |= _shortage(&verdict->memory, CAUSE_MEMORY_TOO_SMALL,
				     CAUSE_MEMORY_ALLOCATED);
	verdict->tasks_by_memory = (struct room){
		.idle = _tasks_within(trial, node, share, share->room_mb),
		.now = _tasks_within(
			trial, node, share,
			avail_sub(share->room_mb, verdict->memory.allocated)),
	};
}

static struct room _seats(const struct demand *demand, struct avail_share share,
			  uint64_t idle_cpus, uint64_t spare_cpus)
{
	struct room room;

	share.cpus = idle_cpus;
	room.idle = demand_seats(demand, &share);
	share.cpus = spare_cpus;
	room.now = demand_seats(demand, &share);
	return room;
}

static uint64_t _cpus_of_cores(const node_info_t *node,
			       const struct avail_share *share, uint32_t cores)
{
	return avail_mul(cores, share->cpus) /
	       avail_max(avail_mul(node->sockets, node->cores), 1);
}

/* Narrow what _judge_cpus() found to the cores of the job's own reservation. */
static void _judge_booked_cores(const struct demand *demand,
				struct verdict *verdict,
				struct avail_share share,
				const struct load *load)
{
	uint64_t booked = _cpus_of_cores(verdict->node, &share,
					 verdict->reserved.booked_cores);
	uint64_t taken = avail_sub(
		demand_usable_cpus(demand, verdict->node, load->booked_cpus),
		avail_mul(booked, load_shares(demand) - 1));
	struct room room =
		_seats(demand, share, booked, avail_sub(booked, taken));
	struct figures figures = { demand->request.whole_node ?
					   share.cpus :
					   verdict->cpus.needed,
				   booked, taken };
	uint32_t shortage =
		_shortage(&figures, CAUSE_RESERVATION, CAUSE_CPUS_ALLOCATED);

	verdict->causes |= shortage;
	if (!(verdict->causes & CAUSES_LASTING) &&
	    (shortage || !verdict->causes)) {
		verdict->cpus = figures;
		verdict->cpus_bound = "in its reservation";
	}
	verdict->tasks_unreserved.idle =
		avail_min(verdict->tasks_unreserved.idle, room.idle);
	verdict->tasks_unreserved.now =
		avail_min(verdict->tasks_unreserved.now, room.now);
}

static void _judge_cpus(const struct trial *trial, struct verdict *verdict,
			struct avail_share share, const struct load *load)
{
	const struct demand *demand = &trial->demand;
	const node_info_t *node = verdict->node;
	uint64_t limit = demand->partition->max_cpus_per_node;
	uint64_t taken =
		avail_sub(demand_usable_cpus(demand, node, load->cpus),
			  avail_mul(share.cpus, load_shares(demand) - 1));
	/* MaxCPUsPerNode counts only the partition's own jobs. */
	uint64_t inside = avail_sub(
		taken, demand_usable_cpus(demand, node, load->outside_cpus));
	uint64_t spare = avail_min(avail_sub(share.cpus, taken),
				   avail_sub(limit, inside));
	uint64_t reserved, unreserved_spare;

	verdict->cpus = (struct figures){
		.needed = demand_cpus(demand, node, trial->least.tasks,
				      _gpus_for(trial, trial->least.tasks)),
		.usable = share.cpus,
		.allocated = taken,
	};
	verdict->causes |= _shortage(&verdict->cpus, CAUSE_CPUS_TOO_FEW,
				     CAUSE_CPUS_ALLOCATED);
	if (verdict->cpus.needed > limit) {
		verdict->causes |= CAUSE_BIT(CAUSE_LIMIT);
	} else if ((verdict->cpus.needed > spare) &&
		   (verdict->cpus.needed <= avail_sub(share.cpus, taken))) {
		verdict->causes |= CAUSE_BIT(CAUSE_CPUS_ALLOCATED);
		verdict->cpus.usable = limit;
		verdict->cpus.allocated = inside;
		verdict->cpus_bound = "under its partition's MaxCPUsPerNode";
	}

	reserved = _cpus_of_cores(node, &share, verdict->reserved.cores);
	/* What jobs have taken within a reservation is not to count twice. */
	unreserved_spare = avail_sub(
		spare,
		avail_sub(reserved, demand_usable_cpus(demand, node,
						       load->reserved_cpus)));
	if (reserved && (demand->request.whole_node ||
			 ((verdict->cpus.needed <= spare) &&
			  (verdict->cpus.needed > unreserved_spare))))
		verdict->causes |= CAUSE_BIT(CAUSE_RESERVATION);

	verdict->tasks_by_cpus =
		_seats(demand, share, avail_min(share.cpus, limit), spare);
	verdict->tasks_unreserved =
		_seats(demand, share,
		       avail_min(avail_sub(share.cpus, reserved), limit),
		       unreserved_spare);
}

/* How many times its count in a job's list a node must have. */
static uint64_t _multiple(const struct trial *trial, const char *list)
{
	const job_info_t *job = trial->demand.job;

	if (list == job->tres_per_task)
		return trial->least.tasks;
	if ((list == job->tres_per_socket) &&
	    (job->sockets_per_node < NO_VAL16))
		return MAX(job->sockets_per_node, 1);
	return 1;
}

static void _judge_one_gres(struct verdict *verdict, const struct gres *gres,
			    uint64_t taken)
{
	struct figures figures = { gres->count,
				   gres_count(verdict->node->gres, gres),
				   taken };
	uint32_t shortage = gres_is_gpu(gres) ?
				    _shortage(&figures, CAUSE_GPUS_TOO_FEW,
					      CAUSE_GPUS_ALLOCATED) :
				    _shortage(&figures, CAUSE_GRES_TOO_FEW,
					      CAUSE_GRES_ALLOCATED);

	if (!verdict->gres_asked.name[0] ||
	    (cause_first(shortage) < cause_first(verdict->causes))) {
		verdict->gres = figures;
		verdict->gres_asked = *gres;
	}
	verdict->causes |= shortage;
}

static void _judge_gres(const struct trial *trial, struct verdict *verdict,
			const struct avail_share *share, bool preempt)
{
	const job_info_t *job = trial->demand.job;
	const char *const lists[] = { job->tres_per_node, job->tres_per_socket,
				      job->tres_per_task, job->tres_per_job };
	uint64_t gpus_taken = 0;
	struct gres gres;

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		uint64_t in_list = 0;

		for (const char *next = lists[i];
		     tres_next_gres(&next, &gres);) {
			uint64_t taken = load_gres(trial, verdict->index,
						   preempt, &gres);

			gres.count = avail_mul(gres.count,
					       _multiple(trial, lists[i]));
			if ((lists[i] == job->tres_per_job) &&
			    (trial->demand.max_nodes > 1))
				gres.count = avail_min(
					gres.count, MAX(trial->least.gpus, 1));
			_judge_one_gres(verdict, &gres, taken);
			in_list += gres_is_gpu(&gres) ? taken : 0;
		}
		gpus_taken = avail_max(gpus_taken, in_list);
	}
	verdict->gpus = (struct room){ share->gpus,
				       avail_sub(share->gpus, gpus_taken) };
}

static void _judge(const struct trial *trial, struct verdict *verdict,
		   bool preempt)
{
	const node_info_t *node = verdict->node;
	struct avail_share share = demand_share(&trial->demand, node);
	struct load load = load_read(trial, verdict->index, preempt);

	_judge_gres(trial, verdict, &share, preempt);
	_judge_cpus(trial, verdict, share, &load);
	if (verdict->reserved.booked_cores)
		_judge_booked_cores(&trial->demand, verdict, share, &load);
	_judge_memory(trial, verdict, &share, load.mb);

	/* What the jobs there hold is beside the point: they must go. */
	if ((verdict->clash = load.clash)) {
		verdict->causes &= ~CAUSES_BUSY;
		verdict->causes |= CAUSE_BIT(CAUSE_EXCLUSIVE);
	}
}

void verdict_judge(const struct trial *trial, struct verdict *verdict)
{
	struct verdict preempting;

	verdict->partition = trial->demand.partition;
	if (verdict->node->tmp_disk < trial->demand.job->pn_min_tmp_disk)
		verdict->causes |= CAUSE_BIT(CAUSE_DISK_TOO_SMALL);
	if (verdict->reserved.closed)
		verdict->causes |= CAUSE_BIT(CAUSE_RESERVATION);
	if (!_takes_jobs(verdict->node))
		verdict->causes |= CAUSE_BIT(CAUSE_NODE_STATE);

	preempting = *verdict;
	_judge(trial, verdict, false);
	if (!(verdict->causes & CAUSES_BUSY))
		return;

	_judge(trial, &preempting, true);
	if (!(preempting.causes & CAUSES_BUSY)) {
		preempting.causes |= CAUSE_BIT(CAUSE_PREEMPTION);
		preempting.memory = verdict->memory;
		preempting.cpus = verdict->cpus;
		preempting.cpus_bound = verdict->cpus_bound;
		preempting.gres = verdict->gres;
		*verdict = preempting;
	}
}

static uint64_t _room(const struct verdict *verdict, const struct room *room,
		      enum cause cause, uint32_t gone)
{
	return ((gone & CAUSE_BIT(cause)) || verdict->clash) ? room->idle :
							       room->now;
}

uint64_t verdict_gpus(const struct verdict *verdict, uint32_t gone)
{
	return _room(verdict, &verdict->gpus, CAUSE_GPUS_ALLOCATED, gone);
}

uint64_t verdict_tasks(const struct trial *trial, const struct verdict *verdict,
		       uint32_t gone)
{
	uint64_t by_gpus = avail_div(verdict_gpus(verdict, gone),
				     trial->demand.request.gpus_per_task);
	uint64_t by_cpus = _room(verdict,
				 (gone & CAUSE_BIT(CAUSE_RESERVATION)) ?
					 &verdict->tasks_by_cpus :
					 &verdict->tasks_unreserved,
				 CAUSE_CPUS_ALLOCATED, gone);
	uint64_t by_memory = _room(verdict, &verdict->tasks_by_memory,
				   CAUSE_MEMORY_ALLOCATED, gone);

	return avail_min(by_gpus, avail_min(by_cpus, by_memory));
}
