/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a submission can run: Slurm's own test, and the figures behind it. */

#include "cmd/fit/verdict.h"

#include <errno.h>
#include <limits.h>
#include <time.h>
#include <unistd.h>

#include "cmd/fit/job_record.h"
#include "model/placement.h"
#include "model/preemption.h"
#include "slurm/conf_guard.h"
#include "slurm/controller.h"
#include "util/exit_status.h"
#include "words.h"

/* The controller's own errors lie between these; a job_submit plugin's is -1.
 */
static bool _is_refusal(int error)
{
	if ((error == ESLURM_SUBMISSIONS_DISABLED) ||
	    (error == ESLURM_IN_STANDBY_MODE) ||
	    (error == ESLURM_USER_ID_MISSING))
		return false;
	return (error == SLURM_ERROR) ||
	       ((error >= ESLURM_INVALID_PARTITION_NAME) &&
		(error < ESLURM_INVALID_PARTITION_NAME + 1000));
}

static void _ask_controller(struct verdict *verdict, job_desc_msg_t desc)
{
	char host[HOST_NAME_MAX + 1] = "";

	controller_connect();
	(void) gethostname(host, HOST_NAME_MAX);
	desc.alloc_node = host;
	desc.alloc_sid = getsid(0);

	/* libslurm prints what the site's job_submit plugin has to say. */
	conf_guard_begin("cannot have the request tested", false);
	if (slurm_job_will_run2(&desc, &verdict->plan))
		verdict->error = errno;
	conf_guard_end();

	errno = verdict->error;
	if (verdict->error ? !_is_refusal(verdict->error) : !verdict->plan)
		controller_fail("have the request tested");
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

bool verdict_error_is_about_size(const struct verdict *verdict)
{
	switch (verdict->error) {
	case ESLURM_ACCOUNTING_POLICY:
	case ESLURM_INVALID_CPU_COUNT:
	case ESLURM_INVALID_NODE_COUNT:
	case ESLURM_INVALID_TASK_MEMORY:
	case ESLURM_INVALID_TIME_LIMIT:
	case ESLURM_TOO_MANY_REQUESTED_CPUS:
	case ESLURM_REQUESTED_NODES_NOT_IN_PARTITION:
		return verdict->request.partition;
	default:
		return verdict->request.partition &&
		       (_error_is_about_nodes(verdict->error) ||
			_error_passes(verdict->error));
	}
}

bool verdict_nodes_too_small(const struct verdict *verdict)
{
	enum cause cause = verdict->part_fit.cause;

	return (cause == CAUSE_UNKNOWN) || (CAUSE_BIT(cause) & CAUSES_LASTING);
}

bool verdict_lacks_added_cpus(const struct verdict *verdict)
{
	const job_desc_msg_t *desc = verdict->submission->desc;
	const job_info_t *job = verdict->request.job;

	if ((verdict->part_fit.cause != CAUSE_CPUS_TOO_FEW) ||
	    verdict->request.sizing.whole_node)
		return false;
	return (job->pn_min_cpus > MAX(job_spec_given(desc->pn_min_cpus), 1)) ||
	       (job->cpus_per_task >
		MAX(job_spec_given(desc->cpus_per_task), 1));
}

/* Slurm's test may not add those CPUs, and takes [a*2&b] and [a|b] for a|b. */
static bool _refused_despite_test(const struct verdict *verdict)
{
	return verdict_lacks_added_cpus(verdict) ||
	       (verdict->part_fit.constraint.part_count &&
		verdict_nodes_too_small(verdict) &&
		!cluster_hidden_nodes(verdict->cluster,
				      verdict->request.partition));
}

bool verdict_jobs_hidden(const struct verdict *verdict)
{
	const slurm_conf_t *config = verdict->cluster->config;

	return (config->private_data & PRIVATE_DATA_JOBS) && getuid() &&
	       (getuid() != config->slurm_user_id);
}

static bool _waits_for_nodes(const struct verdict *verdict)
{
	enum cause cause = verdict->part_fit.cause;

	if (_error_passes(verdict->error))
		return !verdict_nodes_too_small(verdict) ||
		       cluster_hidden_nodes(verdict->cluster,
					    verdict->request.partition);
	return _error_is_about_nodes(verdict->error) &&
	       ((cause == CAUSE_NODE_STATE) ||
		((cause == CAUSE_RESERVATION) &&
		 !verdict->part_fit.own.confined));
}

/*
 * Slurm's test puts the start off for every job of higher priority in the
 * partition, even for one that a limit keeps from competing for nodes.
 */
static bool _only_stuck_jobs_are_ahead(const struct verdict *verdict)
{
	const struct cluster_state *cluster = verdict->cluster;
	bool any = false;

	if ((verdict->part_fit.cause != CAUSE_AVAILABLE) ||
	    !verdict->request.partition || verdict->submission->left_to_slurm ||
	    verdict_jobs_hidden(verdict))
		return false;
	for (uint32_t i = 0; i < cluster->jobs->record_count; i++) {
		const job_info_t *job = &cluster->jobs->job_array[i];

		if (!IS_JOB_PENDING(job))
			continue;
		if ((job->state_reason == WAIT_NO_REASON) ||
		    (job->state_reason == WAIT_PRIORITY) ||
		    (job->state_reason == WAIT_RESOURCES))
			return false;
		any |= words_have(job->partition,
				  verdict->request.partition->name);
	}
	return any;
}

static enum outlook _outlook(const struct verdict *verdict)
{
	const struct submission *submission = verdict->submission;
	time_t now =
		verdict->cluster->nodes->last_update; /* the controller's */

	if (verdict->limits.never || verdict->access.bar)
		return OUTLOOK_NEVER;
	if (verdict->error)
		return (_waits_for_nodes(verdict) ||
			((verdict->error == ESLURM_ACCOUNTING_POLICY) &&
			 verdict->limits.over_now)) ?
			       OUTLOOK_LATER :
			       OUTLOOK_NEVER;
	if (_refused_despite_test(verdict))
		return OUTLOOK_NEVER;
	if (verdict_nodes_too_small(verdict) &&
	    xstrcmp(verdict->plan->part_name, verdict->request.partition->name))
		return OUTLOOK_NEVER;
	if (submission->held || submission->desc->dependency ||
	    (submission->desc->begin_time > now) ||
	    ((verdict->plan->start_time > now) &&
	     !_only_stuck_jobs_are_ahead(verdict)) ||
	    verdict->limits.over_now || verdict->licenses.name ||
	    !(verdict->request.partition->state_up & PARTITION_SCHED))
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
	if (!verdict->request.partition || verdict->limits.refused)
		return false;
	return _error_passes(verdict->error) || _waits_for_nodes(verdict) ||
	       (((verdict->error == ESLURM_REQUESTED_PART_CONFIG_UNAVAILABLE) ||
		 (_error_is_about_nodes(verdict->error) &&
		  _is_barred(&verdict->limits))) &&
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
	return verdict->plan && !xstrcmp(verdict->plan->part_name,
					 verdict->request.partition->name);
}

static void _weigh_partitions(struct verdict *best, const char *names)
{
	const struct cluster_state *cluster = best->cluster;
	const reserve_info_msg_t *reservations = reservations_load();
	static struct node_jobs node_jobs;
	const partition_info_t *partition;

	node_jobs = node_jobs_index(cluster);
	while ((partition = cluster_next_partition(cluster, &names))) {
		struct verdict next = *best;

		next.request = job_record_request(cluster, best->submission,
						  partition, NULL);
		next.part_fit = partition_fit_make(cluster, &node_jobs,
						   reservations, &next.request);
		next.limits = limits_check(cluster, &next.request);
		next.access = access_check(cluster->config, &next.request);
		next.licenses = licenses_lacking(next.request.job);
		next.outlook = _outlook(&next);
		if (!best->request.partition ||
		    (next.outlook > best->outlook) ||
		    ((next.outlook == best->outlook) &&
		     _is_planned_here(&next)))
			*best = next;
	}
}

/* The scheduler prefers the fewest nodes, so ask about those as well. */
static void _plan_on_fewest_nodes(struct verdict *verdict)
{
	job_desc_msg_t desc = *verdict->submission->desc;
	struct verdict fewest = { .submission = verdict->submission };
	struct job_memory sized;

	if ((desc.max_nodes != NO_VAL) || (desc.num_tasks == NO_VAL) ||
	    (desc.num_tasks < 2) || (desc.bitflags & SPREAD_JOB) ||
	    !COMPAT_TEST_TAKES_MOST_NODES || !_is_planned_here(verdict))
		return;
	sized = placement_find(verdict->cluster, &verdict->request,
			       verdict->request.in_force);
	desc.min_nodes = desc.max_nodes = sized.count;
	desc.partition = verdict->request.partition->name;
	job_memory_free(&sized);
	if (!sized.fits)
		return;

	_ask_controller(&fewest, desc);
	if (fewest.plan && (fewest.plan->start_time <=
			    MAX(verdict->plan->start_time, time(NULL))))
		verdict->plan = fewest.plan;
}

/* Slurm says which nodes; what the job holds on them is for the engine. */
static void _size(struct verdict *verdict)
{
	const struct cluster_state *cluster = verdict->cluster;
	const struct job_request *request = &verdict->request;

	_plan_on_fewest_nodes(verdict);
	if (_is_planned_here(verdict)) {
		struct job_request planned = job_record_request(
			cluster, verdict->submission, request->partition,
			verdict->plan->node_list);

		verdict->held =
			placement_find(cluster, &planned, planned.in_force);
		planned = job_request_under(&planned, planned.in_force);
		if (verdict->held.fits && (verdict->outlook == OUTLOOK_NOW))
			job_memory_take_off_losses(&verdict->held, cluster,
						   &planned);
		verdict->held_as_planned = verdict->held.fits;
	}
	if (!verdict->held.fits) {
		job_memory_free(&verdict->held);
		verdict->held =
			placement_find(cluster, request, request->in_force);
	}
	if (!verdict->held.fits)
		verdict->held.count = 0;
	job_memory_limit_rounding(&verdict->held, verdict->limits.most_mb);
}

struct verdict verdict_reach(const struct submission *submission)
{
	static struct cluster_state cluster;
	struct verdict verdict = { .cluster = &cluster,
				   .submission = submission };

	_ask_controller(&verdict, *submission->desc);
	cluster = cluster_load();
	preemption_load(&cluster);
	_weigh_partitions(&verdict, _partition_names(&verdict));
	if (!verdict.request.partition && !verdict.error)
		die("Slurm accepts the request, but does not show its partition");
	verdict.accepted = _is_accepted(&verdict);
	if (verdict.request.partition && (verdict.outlook != OUTLOOK_NEVER))
		_size(&verdict);
	return verdict;
}
