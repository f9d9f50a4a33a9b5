/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a submission can run: Slurm's own test, and the figures behind it. */

#include "cmd/fit/verdict.h"

#include <time.h>

#include "avail_math.h"
#include "cmd/fit/culprit.h"
#include "cmd/fit/job_record.h"
#include "diagnosis/nodes.h"
#include "model/placement.h"
#include "model/preemption.h"
#include "model/reservations.h"
#include "slurm/will_run.h"
#include "util/exit_status.h"
#include "util/text.h"
#include "words.h"

static void _ask_controller(struct verdict *verdict, job_desc_msg_t desc)
{
	static bool has_asked;
	struct will_run answer;

	/* The test would take the top of the range all the same. */
	if ((desc.bitflags & USE_MIN_NODES) && (desc.max_nodes != NO_VAL)) {
		job_desc_msg_t fewest = desc;

		fewest.max_nodes = desc.min_nodes;
		if (!will_run_ask(fewest, false).error)
			desc = fewest;
	}
	/* The first answer has all that a job_submit plugin has to say. */
	answer = will_run_ask(desc, !has_asked);
	has_asked = true;
	verdict->error = answer.error;
	verdict->plan = answer.plan;
}

/* sbatch queues such a job, though its test fails. */
static bool _error_passes(int error)
{
	return (error == ESLURM_NODES_BUSY) ||
	       (error == ESLURM_NODE_NOT_AVAIL) ||
	       (error == ESLURM_PARTITION_DOWN) ||
	       (error == ESLURM_RESERVATION_BUSY) ||
	       (error == ESLURM_RESERVATION_MAINT) ||
	       compat_lacks_licenses(error);
}

/* The test gives these for want of nodes in service, too. */
static bool _error_is_about_nodes(int error)
{
	return (error == ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE) ||
	       (error == ESLURM_REQUESTED_PART_CONFIG_UNAVAILABLE);
}

/* Slurm's test takes [a*2&b] and [a|b] for a|b, and can miss added CPUs. */
static bool _refused_despite_test(const struct verdict *verdict)
{
	const struct diagnosis *found = &verdict->found;

	return found->never && nodes_too_small(&found->part_fit) &&
	       !found->limits.never &&
	       ((found->request.has_added_cpus &&
		 (found->cause != CAUSE_MEMORY_TOO_SMALL)) ||
		found->part_fit.constraint.part_count);
}

static bool _waits_for_nodes(const struct verdict *verdict)
{
	enum cause cause = verdict->found.part_fit.cause;

	if (_error_passes(verdict->error))
		return !nodes_too_small(&verdict->found.part_fit) ||
		       cluster_hidden_nodes(verdict->cluster,
					    verdict->found.request.partition);
	return _error_is_about_nodes(verdict->error) &&
	       ((cause == CAUSE_NODE_STATE) ||
		((cause == CAUSE_RESERVATION) &&
		 !verdict->found.part_fit.own.confined));
}

/*
 * Slurm's test puts the start off for every job of higher priority in the
 * partition, even for one that a limit keeps from competing for nodes.
 */
static bool _only_stuck_jobs_are_ahead(const struct verdict *verdict)
{
	const job_info_msg_t *jobs = verdict->cluster->jobs;
	bool any = false;

	for (uint32_t i = 0; i < jobs->record_count; i++)
		any |= IS_JOB_PENDING((&jobs->job_array[i])) &&
		       words_have(jobs->job_array[i].partition,
				  verdict->found.request.partition->name);
	return any && (verdict->found.cause == CAUSE_AVAILABLE) &&
	       !verdict->submission->left_to_slurm &&
	       !order_may_have_rival(&verdict->found.part_fit);
}

static enum outlook _outlook(const struct verdict *verdict)
{
	const struct submission *submission = verdict->submission;
	/* The former is by the controller's clock, but may be a second old. */
	time_t now = MAX(verdict->cluster->nodes->last_update, time(NULL));

	if (verdict->found.limits.never || verdict->found.access.bar)
		return OUTLOOK_NEVER;
	if (verdict->error)
		return (_waits_for_nodes(verdict) ||
			((verdict->error == ESLURM_ACCOUNTING_POLICY) &&
			 verdict->found.limits.over_now)) ?
			       OUTLOOK_LATER :
			       OUTLOOK_NEVER;
	/* Slurm's test does not count the memory of whole cores or sockets. */
	if (_refused_despite_test(verdict) ||
	    (verdict->found.cause == CAUSE_MEMORY_TOO_SMALL))
		return OUTLOOK_NEVER;
	if (nodes_too_small(&verdict->found.part_fit) &&
	    xstrcmp(verdict->plan->part_name,
		    verdict->found.request.partition->name))
		return OUTLOOK_NEVER;
	if (!verdict->found.request.sizing.whole_node &&
	    ((verdict->found.cause == CAUSE_MEMORY_LOST) ||
	     (verdict->found.cause == CAUSE_MEMORY_ALLOCATED)))
		return OUTLOOK_LATER;
	if (verdict->plan_lacks_nodelist && verdict->found.reason &&
	    (verdict->found.cause != CAUSE_PREEMPTION))
		return OUTLOOK_LATER;
	if (submission->held || submission->desc->dependency ||
	    (submission->desc->begin_time > now) ||
	    ((verdict->plan->start_time > now) &&
	     !_only_stuck_jobs_are_ahead(verdict)) ||
	    verdict->found.limits.over_now || verdict->found.licenses.name ||
	    verdict->found.victims_until ||
	    !(verdict->found.request.partition->state_up & PARTITION_SCHED))
		return OUTLOOK_LATER;
	return OUTLOOK_NOW;
}

/* The controller looks at no node for such a job, though its test does. */
static bool _is_barred(const struct limits *limits)
{
	for (uint32_t i = 0; i < limits->count; i++) {
		const struct limit *limit = &limits->exceeded[i];

		if ((limit->owner != LIMIT_OF_PARTITION) ||
		    (limit->scope != LIMIT_PER_JOB))
			continue;
		if (COMPAT_QUEUES_BARRED_JOBS ||
		    !xstrcmp(limit->name, "MaxNodes") ||
		    (COMPAT_TEST_HIDES_TOTAL_NODES &&
		     !xstrcmp(limit->name, "TotalNodes")))
			return true;
	}
	return false;
}

static bool _is_accepted(const struct verdict *verdict)
{
	if (!verdict->error)
		return !_refused_despite_test(verdict);
	if (!verdict->found.request.partition || verdict->found.limits.refused)
		return false;
	return _error_passes(verdict->error) || _waits_for_nodes(verdict) ||
	       (((verdict->error == ESLURM_REQUESTED_PART_CONFIG_UNAVAILABLE) ||
		 (_error_is_about_nodes(verdict->error) &&
		  _is_barred(&verdict->found.limits))) &&
		!verdict->cluster->config->enforce_part_limits);
}

static const char *_partition_names(const struct verdict *verdict)
{
	const partition_info_msg_t *partitions = verdict->cluster->partitions;

	if (verdict->submission->desc->partition)
		return verdict->submission->desc->partition;
	if (verdict->plan && verdict->plan->part_name)
		return verdict->plan->part_name;
	for (uint32_t i = 0; i < partitions->record_count; i++)
		if (partitions->partition_array[i].flags & PART_FLAG_DEFAULT)
			return partitions->partition_array[i].name;
	return NULL;
}

static bool _is_planned_here(const struct verdict *verdict)
{
	return verdict->plan && !verdict->plan_lacks_nodelist &&
	       !xstrcmp(verdict->plan->part_name,
			verdict->found.request.partition->name);
}

static void _diagnose(struct verdict *verdict, const char *names)
{
	const partition_info_t *partition;
	struct job_request *requests = NULL;
	size_t count = 0;

	while ((partition = cluster_next_partition(verdict->cluster, &names))) {
		xrecalloc(requests, count + 1, sizeof(*requests));
		requests[count++] = job_record_request(
			verdict->cluster, verdict->submission, partition, NULL);
	}
	if (count)
		verdict->found = diagnose(
			verdict->cluster, requests, count,
			verdict->plan ? verdict->plan->part_name : NULL);
	xfree(requests);
}

/* The scheduler prefers the fewest nodes, so ask about those as well. */
static void _plan_on_fewest_nodes(struct verdict *verdict)
{
	job_desc_msg_t desc = verdict->asked;
	struct verdict fewest = { .submission = verdict->submission };
	struct job_memory sized;

	if ((desc.max_nodes != NO_VAL) || (desc.num_tasks == NO_VAL) ||
	    (desc.num_tasks < 2) || (desc.bitflags & SPREAD_JOB) ||
	    !COMPAT_TEST_TAKES_MOST_NODES || !_is_planned_here(verdict))
		return;
	sized = placement_find(verdict->cluster, &verdict->found.request,
			       verdict->found.request.in_force);
	desc.min_nodes = desc.max_nodes = sized.count;
	desc.partition = verdict->found.request.partition->name;
	job_memory_free(&sized);
	if (!sized.fits)
		return;

	_ask_controller(&fewest, desc);
	if (fewest.plan && (fewest.plan->start_time <=
			    MAX(verdict->plan->start_time, time(NULL))))
		verdict->plan = fewest.plan;
}

/* Unlike its test, the scheduler takes more nodes if those weigh less. */
static bool _may_spread_to_lighter_nodes(const struct verdict *verdict)
{
	const struct job_request *request = &verdict->found.request;
	uint32_t heaviest = 0;

	if (request->max_nodes <= request->min_nodes)
		return false;
	for (uint32_t i = 0; i < verdict->held.count; i++)
		heaviest = MAX(heaviest, verdict->held.nodes[i]->weight);
	for_each_index(index, request->partition->node_inx) {
		const node_info_t *node = cluster_node(verdict->cluster, index);

		if (node && (node->weight < heaviest))
			return true;
	}
	return false;
}

/*
 * cons_tres deals a shared job's CPUs and GPUs to its nodes in ways that savail
 * does not follow, and Slurm's test chooses by other rules among a range of
 * nodes, by counts of features, or without the CPUs that MaxMemPerCPU adds.
 */
static bool _is_exact(const struct verdict *verdict)
{
	const struct job_request *request = &verdict->found.request;
	const struct avail_request *sizing = &request->sizing;
	const job_desc_msg_t *desc = verdict->submission->desc;
	bool has_gpus = sizing->gpus_per_job || sizing->gpus_per_node ||
			sizing->gpus_per_task;

	if (!verdict->held_as_planned ||
	    _may_spread_to_lighter_nodes(verdict) ||
	    xstrchr(desc->features, '*') ||
	    (request->has_added_cpus && (verdict->held.count > 1)) ||
	    ((desc->max_nodes != NO_VAL) &&
	     (desc->max_nodes > desc->min_nodes)))
		return false;
	if (sizing->whole_node)
		return (verdict->held.count == 1) || !sizing->gpus_per_job;
	return !has_gpus && !job_spec_given(desc->ntasks_per_socket) &&
	       !job_spec_given(desc->sockets_per_node) &&
	       (!sizing->task_total ||
		(sizing->task_total >= sizing->max_tasks_per_node)) &&
	       ((verdict->held.count == 1) || !sizing->task_total);
}

/* Slurm says which nodes; what the job holds on them is for the engine. */
static void _size(struct verdict *verdict)
{
	const struct cluster_state *cluster = verdict->cluster;
	const struct job_request *request = &verdict->found.request;

	_plan_on_fewest_nodes(verdict);
	if (_is_planned_here(verdict)) {
		struct job_request planned = job_record_request(
			cluster, verdict->submission, request->partition,
			verdict->plan->node_list);

		verdict->held =
			placement_find(cluster, &planned, planned.in_force);
		verdict->held_as_planned = verdict->held.fits;
	}
	if (!verdict->held.fits) {
		job_memory_free(&verdict->held);
		verdict->held =
			placement_find(cluster, request, request->in_force);
	}
	if (!verdict->held.fits)
		verdict->held.count = 0;
	if (verdict->held.fits && (verdict->outlook == OUTLOOK_NOW)) {
		struct job_request under =
			job_request_under(request, request->in_force);

		job_memory_take_off_losses(&verdict->held, cluster, &under);
	}
	verdict->held_is_exact = _is_exact(verdict);
	job_memory_limit_rounding(&verdict->held,
				  verdict->found.limits.most_mb);
}

static uint32_t _named_nodes(const job_info_t *job)
{
	uint32_t count = 0;

	for_each_index(index, job->req_node_inx)
		count++;
	return count;
}

/* Whether the topology lets a job have the nodes of its --nodelist together. */
static bool _named_nodes_go_together(job_desc_msg_t desc, uint32_t count)
{
	desc.min_nodes = desc.max_nodes = desc.num_tasks = desc.min_cpus =
		count;
	desc.cpus_per_task = desc.pn_min_cpus = 1;
	desc.ntasks_per_node = desc.ntasks_per_socket = NO_VAL16;
	desc.pn_min_memory = 1;
	desc.tres_per_job = desc.mem_per_tres = desc.features = NULL;
	*compat_segment_size(&desc) = NO_VAL16;
	return !_error_is_about_nodes(will_run_ask(desc, false).error);
}

/*
 * Slurm's test differs from a submission in two ways. It leaves out most of the
 * CPUs that MaxMemPerCPU adds, and it looks at no node beyond --nodelist. Where
 * that matters, put the request to it again as a submission would have it.
 */
static void _ask_as_submitted(struct verdict *verdict)
{
	const struct job_request *request = &verdict->found.request;
	const struct job_memory *placed = &verdict->found.limits.placed;
	job_desc_msg_t desc = *verdict->submission->desc;
	const job_info_t *job = request->job;
	struct verdict again;

	verdict->plan_lacks_nodelist =
		_error_is_about_nodes(verdict->error) && desc.req_nodes &&
		!verdict->found.never && (placed->count > _named_nodes(job)) &&
		_named_nodes_go_together(desc, _named_nodes(job));
	if (!verdict->plan_lacks_nodelist &&
	    (!request->has_added_cpus || verdict->found.never))
		return;
	if (verdict->plan_lacks_nodelist)
		desc.req_nodes = NULL;
	if (request->has_added_cpus) {
		desc.partition = request->partition->name;
		desc.cpus_per_task = job->cpus_per_task;
		desc.pn_min_cpus = job->pn_min_cpus;
		desc.min_cpus = avail_max(
			tres_count(job->tres_req_str, "cpu"),
			avail_mul(job->pn_min_cpus, request->min_nodes));
		if ((desc.pn_min_memory != NO_VAL64) &&
		    (job->pn_min_memory & MEM_PER_CPU))
			desc.pn_min_memory = job->pn_min_memory;
	}
	again = *verdict;
	again.asked = desc;
	_ask_controller(&again, desc);
	/* For --mem, only the test rounds the added CPUs up to whole tasks. */
	if (!again.error || verdict->plan_lacks_nodelist ||
	    (job->pn_min_memory & MEM_PER_CPU))
		*verdict = again;
}

/*
 * Under topology/block, Slurm's test refuses a job that needs reserved nodes,
 * and sbatch queues it. So ask about the time when the reservations have ended.
 */
static void _ask_after_reservations(struct verdict *verdict)
{
	const reserve_info_msg_t *all = reservations_load();
	job_desc_msg_t desc = verdict->asked;
	time_t last_end = 0;

	for (uint32_t i = 0; i < all->record_count; i++)
		last_end = MAX(last_end, all->reservation_array[i].end_time);
	desc.begin_time = last_end + 1;
	if (!last_end || desc.reservation || will_run_ask(desc, false).error)
		return;
	verdict->accepted = true;
	verdict->outlook = OUTLOOK_LATER;
	verdict->found.cause = CAUSE_RESERVATION;
	verdict->found.reason = xstrdup_printf(
		"the nodes that are not reserved do not go together for it. It can start once the reservations have ended, by %s",
		text_moment(last_end).text);
}

static bool _is_unexplained(const struct verdict *verdict)
{
	return _error_is_about_nodes(verdict->error) && !verdict->found.never &&
	       (verdict->outlook == OUTLOOK_NEVER);
}

struct verdict verdict_reach(const struct submission *submission)
{
	static struct cluster_state cluster;
	struct verdict verdict = { .cluster = &cluster,
				   .submission = submission };

	verdict.asked = *submission->desc;
	_ask_controller(&verdict, verdict.asked);
	if (!cluster.config) {
		cluster = cluster_load();
		preemption_load(&cluster);
	}
	_diagnose(&verdict, _partition_names(&verdict));
	if (!verdict.found.request.partition && !verdict.error)
		die("Slurm accepts the request, but does not show its partition");
	if (verdict.found.request.partition) {
		_ask_as_submitted(&verdict);
		verdict.outlook = _outlook(&verdict);
	}
	verdict.accepted = _is_accepted(&verdict);
	if (_is_unexplained(&verdict))
		_ask_after_reservations(&verdict);
	if (_is_unexplained(&verdict))
		verdict.culprit = culprit_find(&verdict.asked);
	if (verdict.found.request.partition &&
	    (verdict.outlook != OUTLOOK_NEVER))
		_size(&verdict);
	return verdict;
}
