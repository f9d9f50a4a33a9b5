/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a submission can run: Slurm's own test, and the figures behind it. */

#include "cmd/fit/verdict.h"

#include "avail_math.h"
#include "cmd/fit/culprit.h"
#include "cmd/fit/job_record.h"
#include "cmd/fit/rehearsal.h"
#include "diagnosis/nodes.h"
#include "model/preemption.h"
#include "model/reservations.h"
#include "util/exit_status.h"
#include "util/text.h"
#include "words.h"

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

static bool _waits_for_nodes(const struct verdict *verdict)
{
	enum cause cause = verdict->found.part_fit.cause;

	if (_error_passes(verdict->slurm.error))
		return !nodes_too_small(&verdict->found.part_fit) ||
		       cluster_hidden_nodes(verdict->cluster,
					    verdict->found.request.partition);
	return will_run_blames_nodes(verdict->slurm.error) &&
	       ((cause == CAUSE_NODE_STATE) ||
		/* To the test, a suspended job keeps its memory for ever. */
		((cause == CAUSE_MEMORY_ALLOCATED) &&
		 (verdict->cluster->config->preempt_mode &
		  PREEMPT_MODE_GANG)) ||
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

/* Slurm's test looks only at the queue of the job's own partition. */
static bool _is_behind_another_job(const struct verdict *verdict)
{
	const struct order *order = &verdict->found.order;

	return (order->planned || (order->ahead && !order->backfills)) &&
	       ((order->precedence < PRECEDENCE_PRIORITY) ||
		xstrstr(verdict->cluster->config->priority_type, "basic"));
}

static enum outlook _outlook(const struct verdict *verdict)
{
	const struct submission *submission = verdict->submission;
	time_t now = cluster_now(verdict->cluster);

	if (verdict->found.limits.never || verdict->found.access.bar)
		return OUTLOOK_NEVER;
	if (!verdict->slurm.plan)
		return (_waits_for_nodes(verdict) ||
			((verdict->slurm.error == ESLURM_ACCOUNTING_POLICY) &&
			 verdict->found.limits.over_now)) ?
			       OUTLOOK_LATER :
			       OUTLOOK_NEVER;
	/* Slurm's test does not count the memory of whole cores or sockets. */
	if (verdict->found.cause == CAUSE_MEMORY_TOO_SMALL)
		return OUTLOOK_NEVER;
	if (!verdict->found.request.sizing.whole_node &&
	    ((verdict->found.cause == CAUSE_MEMORY_LOST) ||
	     (verdict->found.cause == CAUSE_MEMORY_ALLOCATED)))
		return OUTLOOK_LATER;
	if (submission->held || submission->desc->dependency ||
	    (submission->desc->begin_time > now) ||
	    ((verdict->slurm.plan->start_time > now) &&
	     !_only_stuck_jobs_are_ahead(verdict)) ||
	    verdict->found.limits.over_now || verdict->found.licenses.name ||
	    verdict->found.victims_until || _is_behind_another_job(verdict) ||
	    !(verdict->found.request.partition->state_up & PARTITION_SCHED))
		return OUTLOOK_LATER;
	return OUTLOOK_NOW;
}

static bool _limit_bars(const struct limits *limits, const struct limit *limit)
{
	if (limit->qos || limit->assoc)
		return false;
	if (xstrcmp(limit->tres, "node"))
		return COMPAT_QUEUES_BARRED_JOBS;
	/* Always, if no count of nodes suits both job and partition. */
	return COMPAT_QUEUES_WRONG_NODE_COUNTS || limit->is_minimum ||
	       (!xstrcmp(limit->name, "MaxNodes") &&
		(limits->request.min_nodes > limit->value));
}

/* The controller looks at no node for such a job, though its test does. */
static bool _is_barred(const struct verdict *verdict)
{
	const partition_info_t *partition = verdict->found.request.partition;
	const struct limits *limits = &verdict->found.limits;
	uint64_t cpus = avail_min(partition->total_cpus,
				  avail_mul(partition->max_cpus_per_node,
					    partition->total_nodes));

	for (uint32_t i = 0; i < limits->count; i++)
		if (_limit_bars(limits, &limits->exceeded[i]))
			return true;
	return (verdict->submission->desc->min_cpus > cpus) &&
	       (partition->state_up & PARTITION_SCHED) &&
	       COMPAT_QUEUES_TOO_MANY_CPUS;
}

static bool _is_accepted(const struct verdict *verdict)
{
	int error = verdict->slurm.error;

	/* DenyOnLimit counts a job's CPUs before MaxMemPerCPU adds any. */
	if (verdict->found.limits.refused &&
	    (error || !verdict->found.request.has_added_cpus))
		return false;
	if (!error || _error_passes(error) || _waits_for_nodes(verdict) ||
	    verdict->slurm.cannot_deal_tasks)
		return true;
	return ((error == ESLURM_REQUESTED_PART_CONFIG_UNAVAILABLE) ||
		(will_run_blames_nodes(error) && _is_barred(verdict))) &&
	       !verdict->cluster->config->enforce_part_limits;
}

static const char *_partition_names(const struct verdict *verdict)
{
	const partition_info_msg_t *partitions = verdict->cluster->partitions;

	if (verdict->submission->desc->partition)
		return verdict->submission->desc->partition;
	if (verdict->slurm.plan && verdict->slurm.plan->part_name)
		return verdict->slurm.plan->part_name;
	for (uint32_t i = 0; i < partitions->record_count; i++)
		if (partitions->partition_array[i].flags & PART_FLAG_DEFAULT)
			return partitions->partition_array[i].name;
	return NULL;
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
			verdict->slurm.plan ? verdict->slurm.plan->part_name :
					      NULL);
	xfree(requests);
}

/*
 * Under topology/block, Slurm's test refuses a job that needs reserved nodes,
 * and sbatch queues it. So ask about the time when the reservations have ended.
 */
static void _ask_after_reservations(struct verdict *verdict)
{
	const reserve_info_msg_t *all = reservations_load();
	job_desc_msg_t desc = *verdict->submission->desc;
	time_t last_end = 0;

	for (uint32_t i = 0; i < all->record_count; i++)
		last_end = MAX(last_end, all->reservation_array[i].end_time);
	desc.begin_time = last_end + 1;
	if (!last_end || desc.reservation ||
	    rehearse(&verdict->found, desc).error)
		return;
	verdict->accepted = true;
	verdict->outlook = OUTLOOK_LATER;
	verdict->found.cause = CAUSE_RESERVATION;
	verdict->found.reason = xstrdup_printf(
		"the nodes that are not reserved do not go together for it. It can start once the reservations have ended, by %s",
		text_moment(last_end).text);
}

/* Slurm's test leaves out nodes that are out of service; sbatch does not. */
static void _blame_outage(struct verdict *verdict)
{
	enum outage outage = order_outage(&verdict->found.part_fit);

	if (outage == OUTAGE_NO_MATTER)
		return;
	verdict->accepted = true;
	verdict->outlook = OUTLOOK_LATER;
	if (verdict->found.cause == CAUSE_TOPOLOGY)
		return;
	verdict->found.cause = CAUSE_TOPOLOGY;
	verdict->found.reason = xstrdup_printf(
		"the nodes in service do not go together for it. %s",
		(outage == OUTAGE_SPLITS) ?
			"It can start once the others are back" :
			"savail cannot tell whether the others would do; if not, sbatch refuses it");
}

static bool _is_unexplained(const struct verdict *verdict)
{
	return will_run_blames_nodes(verdict->slurm.error) &&
	       !verdict->found.never && (verdict->outlook == OUTLOOK_NEVER) &&
	       !verdict->slurm.cannot_deal_tasks;
}

/* Whether to set aside the rehearsal's answer, and keep to the first one. */
static bool _is_misleading(const struct verdict *verdict, struct outcome again)
{
	const struct job_request *request = &verdict->found.request;

	/* A limit or a job_submit plugin objects to what savail has changed. */
	if (!will_run_blames_nodes(again.error))
		return again.error && !_error_passes(again.error) &&
		       !nodes_too_small(&verdict->found.part_fit);
	/* For --mem, only the test takes the added CPUs for the tasks' own. */
	return verdict->slurm.plan && verdict->found.limits.placed.fits &&
	       request->has_added_cpus && request->sizing.whole_node &&
	       (request->sizing.unit == AVAIL_PER_NODE);
}

static void _rehearse(struct verdict *verdict)
{
	const job_desc_msg_t *desc = verdict->submission->desc;
	const will_run_response_msg_t *plan = verdict->slurm.plan;
	const struct diagnosis *found = &verdict->found;
	struct outcome again;

	if (!plan && !will_run_blames_nodes(verdict->slurm.error))
		return;
	if (plan && rehearsal_is_needless(found, desc, plan))
		return;
	again = rehearse(found, *desc);
	if (_is_misleading(verdict, again))
		verdict->slurm.chose_nodes = true;
	else
		verdict->slurm = again;
}

/* Slurm's test does not count those CPUs against MaxCPUsPerNode. */
static bool _is_refused_for_spec_cpus(const struct diagnosis *found)
{
	if (!found->never || (found->cause != CAUSE_LIMIT) || found->limit)
		return false;
	for (uint32_t i = 0; i < found->part_fit.count; i++)
		if (node_fit_spec_cpus_in_limit(&found->request,
						found->part_fit.nodes[i].node))
			return true;
	return false;
}

/* As a job starts, Slurm sets what it got against its limits and nodes. */
static void _check_plan(struct verdict *verdict)
{
	verdict->obstacle = start_checks_run(
		verdict->submission, &verdict->found, verdict->slurm.plan);
	if (!verdict->obstacle.is_certain)
		return;
	verdict->outlook = OUTLOOK_LATER;
	verdict->found.cause = verdict->obstacle.cause;
	verdict->found.reason = verdict->obstacle.reason;
}

/* Judge the request in the best of these partitions, after a first answer. */
static struct verdict _judge(struct verdict verdict, const char *partitions)
{
	const struct diagnosis *found = &verdict.found;

	_diagnose(&verdict, partitions);
	if (!found->request.partition && !verdict.slurm.error)
		die("Slurm accepts the request, but does not show its partition");
	if (!found->request.partition)
		return verdict;

	_rehearse(&verdict);
	if (verdict.slurm.plan && _is_refused_for_spec_cpus(found))
		verdict.slurm = OUTCOME_NO_NODES;
	verdict.outlook = _outlook(&verdict);
	if (verdict.outlook == OUTLOOK_NOW)
		_check_plan(&verdict);
	verdict.accepted = _is_accepted(&verdict);
	if (_is_unexplained(&verdict))
		_ask_after_reservations(&verdict);
	if (_is_unexplained(&verdict))
		_blame_outage(&verdict);
	return verdict;
}

/* Under EnforcePartLimits=ALL, one partition's limits speak for all. */
static bool _decides_for_all(const struct verdict *verdict)
{
	return (verdict->cluster->config->enforce_part_limits ==
		PARTITION_ENFORCE_ALL) &&
	       (verdict->found.limits.refused || verdict->found.access.bar);
}

/* That one partition would queue a job over its limits is of no help. */
static bool _is_better(const struct verdict *one, const struct verdict *other)
{
	if (one->outlook != other->outlook)
		return one->outlook > other->outlook;
	return one->accepted && !other->accepted && !one->found.limits.never &&
	       !one->found.access.bar;
}

/* Slurm's test stops at the first partition in which the job could ever run. */
static struct verdict _judge_each(struct verdict first, const char *names)
{
	struct verdict best = _judge(first, names);
	const partition_info_t *tried = best.found.request.partition, *other;
	bool needs_all = (first.cluster->config->enforce_part_limits ==
			  PARTITION_ENFORCE_ALL);

	while ((needs_all || (best.outlook != OUTLOOK_NOW)) &&
	       !_decides_for_all(&best) &&
	       (other = cluster_next_partition(first.cluster, &names))) {
		struct verdict next;

		if (other == tried)
			continue;
		next = _judge(first, other->name);
		next.slurm.chose_nodes = true;
		if (_decides_for_all(&next) || _is_better(&next, &best))
			best = next;
	}
	return best;
}

static struct verdict _reach(const struct submission *submission)
{
	static struct cluster_state cluster;
	struct verdict verdict = { .cluster = &cluster,
				   .submission = submission };
	/* The first answer has all that a job_submit plugin has to say. */
	struct will_run first =
		will_run_ask(*submission->desc, !cluster.config);

	verdict.slurm =
		(struct outcome){ .error = first.error, .plan = first.plan };
	if (!cluster.config) {
		cluster = cluster_load();
		preemption_load(&cluster);
	}
	verdict = _judge_each(verdict, _partition_names(&verdict));
	if (verdict.found.request.partition && _is_unexplained(&verdict))
		verdict.culprit =
			culprit_find(&verdict.found, submission->desc);
	if (verdict.outlook != OUTLOOK_NEVER)
		verdict.held =
			figures_find(submission, &verdict.found, verdict.slurm,
				     verdict.outlook == OUTLOOK_NOW);
	return verdict;
}

/* sbatch wants nodes that meet --prefer, and Slurm tries those first. */
struct verdict verdict_reach(const struct submission *submission)
{
	struct verdict plain = _reach(submission), preferred;
	struct submission *other;

	if (!submission->desc->prefer || !plain.accepted)
		return plain;
	other = xmalloc(sizeof(*other));
	*other = *submission;
	other->desc = xmalloc(sizeof(*other->desc));
	*other->desc = *submission->desc;
	other->desc->features = submission->desc->prefer;
	other->desc->prefer = NULL;
	preferred = _reach(other);
	preferred.by_prefer = true;
	if ((preferred.outlook == OUTLOOK_NOW) ||
	    (!preferred.accepted &&
	     !xstrcasestr(plain.cluster->config->sched_params,
			  "ignore_prefer_validation")))
		return preferred;
	return plain;
}
