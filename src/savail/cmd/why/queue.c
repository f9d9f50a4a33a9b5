/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The answers that name other jobs, or how the nodes with room are grouped. */

#include "cmd/why/queue.h"

#include "diagnosis/licenses.h"
#include "model/preemption.h"
#include "slurm/job_id.h"

#define MINUTES_PER_HOUR 60
#define MOST_JOBS 4
/* From a requeue to the preemptor's start, beyond KillWait. */
#define HANDOVER_SECONDS 10

struct job_names {
	char *ids;
	uint32_t count;
};

static void _name_job(struct job_names *names, const job_info_t *job)
{
	char *id;

	if (++names->count > MOST_JOBS)
		return;
	id = job_id_format(job);
	xstrfmtcat(names->ids, "%s%s", names->ids ? ", " : "", id);
	xfree(id);
}

/* Add such as "jobs 4, 7" to text, and free the names. */
static void _add_names(char **text, struct job_names *names)
{
	xstrfmtcat(*text, "job%s %s", (names->count > 1) ? "s" : "",
		   names->ids);
	if (names->count > MOST_JOBS)
		xstrfmtcat(*text, " and %u more", names->count - MOST_JOBS);
	xfree(names->ids);
}

static bool _say_grouping(struct answer *answer)
{
	const job_info_t *job = answer->part_fit.test.request.job;
	const struct grouping *grouping = &answer->order.grouping;

	if (grouping->fault == GROUPING_NO_COMMON_SWITCH)
		SAY(answer, CAUSE_TOPOLOGY,
		    "waits for nodes that one switch connects: no switch has more than %u with room. It can start when other jobs end",
		    grouping->most);
	else if (grouping->fault == GROUPING_TOO_MANY_SWITCHES)
		SAY(answer, CAUSE_TOPOLOGY,
		    "waits for nodes on %u leaf switch%s, where at most %u ha%s room. It can start without --switches, which lapses after %u seconds",
		    job->req_switch, (job->req_switch > 1) ? "es" : "",
		    grouping->most, (grouping->most == 1) ? "s" : "ve",
		    job->wait4switch);
	else if (grouping->fault == GROUPING_NOT_CONTIGUOUS)
		SAY(answer, CAUSE_TOPOLOGY,
		    "waits for consecutive nodes: at most %u in a row ha%s room. It can start without --contiguous, or when other jobs end",
		    grouping->most, (grouping->most == 1) ? "s" : "ve");
	return answer->words;
}

static void _add_advice(struct answer *answer)
{
	const struct order *order = &answer->order;

	if (order->minutes)
		xstrfmtcat(
			answer->words,
			". With --time=%u:%02u:00 or less it could start now",
			order->minutes / MINUTES_PER_HOUR,
			order->minutes % MINUTES_PER_HOUR);
	else if (order->planned)
		xstrcat(answer->words,
			". No time limit is short enough to go before it");
	else if (order->backfills)
		xstrcat(answer->words,
			". No plan that you can see needs its nodes, so backfill may start it");
	else
		xstrcat(answer->words,
			". Without backfill, no time limit lets it go before");
}

bool why_say_order(struct answer *answer)
{
	static const char *const because[] = {
		[PRECEDENCE_PREEMPTS] = "has a QOS that may preempt it",
		[PRECEDENCE_RESERVATION] = "has a reservation",
		[PRECEDENCE_TIER] = "is in a partition of a higher tier",
		[PRECEDENCE_PRIORITY] = "has a higher priority",
		[PRECEDENCE_AGE] = "was submitted earlier",
	};
	const struct order *order = &answer->order;
	char *id;

	if (_say_grouping(answer))
		return true;
	/* A job that is preempting has had its turn. */
	if (!order->ahead ||
	    (!order->planned && (answer->part_fit.cause == CAUSE_PREEMPTION)))
		return false;

	id = job_id_format(order->ahead);
	SAY(answer, CAUSE_PRIORITY, "waits for job %s, which %s and ", id,
	    because[order->precedence]);
	xfree(id);
	if (order->planned)
		xstrfmtcat(answer->words, "is planned on %s at %s",
			   order->ahead->sched_nodes,
			   why_moment(order->ahead->start_time).text);
	else
		xstrcat(answer->words, "waits for some of the same nodes");
	_add_advice(answer);
	return true;
}

bool why_say_licenses(struct answer *answer)
{
	const struct fit_test *test = &answer->part_fit.test;
	const job_info_t *job = test->request.job;
	const job_info_msg_t *jobs = test->cluster->jobs;
	struct license_shortage lack = licenses_lacking(job);
	struct job_names holders = { 0 };

	if (!lack.name)
		return false;
	for (uint32_t i = 0; i < jobs->record_count; i++) {
		const job_info_t *other = &jobs->job_array[i];

		if (job_has_started(other) &&
		    licenses_count(other->licenses, lack.name))
			_name_job(&holders, other);
	}

	SAY(answer, CAUSE_LICENSES,
	    "waits for licenses (%s): it needs %u of %s, and ", job->licenses,
	    lack.needed, lack.name);
	if (lack.needed > lack.total) {
		xstrfmtcat(answer->words,
			   "the cluster has only %u. Ask for fewer",
			   lack.total);
		xfree(holders.ids);
		return true;
	}
	xstrfmtcat(answer->words, "%u of %u %s held by ", lack.in_use,
		   lack.total, (lack.in_use == 1) ? "is" : "are");
	if (holders.count)
		_add_names(&answer->words, &holders);
	else
		xstrcat(answer->words, "jobs that you cannot see");
	return true;
}

static bool _overlap(const int32_t *a, const int32_t *b)
{
	while (a && b && (a[0] >= 0) && (b[0] >= 0)) {
		if (a[1] < b[0])
			a += 2;
		else if (b[1] < a[0])
			b += 2;
		else
			return true;
	}
	return false;
}

/* What a running job would do to this one, were they to meet. */
static enum avail_preemption _threat(const struct cluster_state *cluster,
				     const job_info_t *other,
				     const struct job_request *request)
{
	const char *names = other->partition;
	struct job_request preemptor = {
		.job = other,
		.partition = cluster_next_partition(cluster, &names),
	};
	struct occupant victim = { .job = request->job,
				   .partition = request->partition };

	return preemptor.partition ?
		       preemption_of(cluster, &preemptor, &victim) :
		       AVAIL_PREEMPT_NONE;
}

/*
 * Slurm forgets a preemption as it requeues the job, but sets SubmitTime to
 * that moment. The preemptor is one that may, and that started just then.
 */
bool why_say_requeued(struct answer *answer, time_t begin)
{
	const struct cluster_state *cluster = answer->part_fit.test.cluster;
	const struct job_request *request = &answer->part_fit.test.request;
	const job_info_t *job = request->job;
	time_t latest = job->submit_time + cluster->config->kill_wait +
			HANDOVER_SECONDS;
	struct job_names preemptors = { 0 };

	if (!job->restart_cnt)
		return false;
	for (uint32_t i = 0; i < cluster->jobs->record_count; i++) {
		const job_info_t *other = &cluster->jobs->job_array[i];

		if (job_has_started(other) &&
		    (other->start_time >= job->submit_time) &&
		    (other->start_time <= latest) &&
		    _overlap(other->node_inx, request->partition->node_inx) &&
		    (_threat(cluster, other, request) == AVAIL_PREEMPT_REMOVE))
			_name_job(&preemptors, other);
	}

	SAY(answer, CAUSE_BEGIN_TIME, "was %srequeued at %s",
	    job->preempt_time ? "preempted and " : "",
	    why_moment(job->submit_time).text);
	if (preemptors.count) {
		xstrcat(answer->words, ", most likely preempted by ");
		_add_names(&answer->words, &preemptors);
	}
	xstrfmtcat(answer->words, ". It may not begin again before %s",
		   why_moment(begin).text);
	return true;
}

static bool _is_or_would_be_suspended(const struct fit_test *test,
				      const struct occupant *occupant)
{
	return IS_JOB_SUSPENDED(occupant->job) ||
	       (preemption_of(test->cluster, &test->request, occupant) ==
		AVAIL_PREEMPT_SUSPEND);
}

void why_add_preemption(struct answer *answer)
{
	const struct partition_fit *part_fit = &answer->part_fit;
	const struct fit_test *test = &part_fit->test;
	const struct occupant *spared = NULL;
	bool suspended = false;

	for (uint32_t i = 0; i < part_fit->count; i++) {
		const struct node_fit *fit = &part_fit->nodes[i];

		if (!fit->causes || (fit->causes & ~CAUSES_BUSY))
			continue;
		for_each_occupant(occupant, test->node_jobs, fit->index) {
			if (preemption_lacks_gang(test->cluster, &test->request,
						  occupant))
				spared = occupant;
			if (!suspended &&
			    (fit->causes & CAUSE_BIT(CAUSE_MEMORY_ALLOCATED)))
				suspended = _is_or_would_be_suspended(test,
								      occupant);
		}
	}

	if (!preemption_is_known(test->cluster))
		xstrcat(answer->words,
			". savail cannot tell which jobs its QOS may preempt");
	if (suspended && (answer->cause == CAUSE_MEMORY_ALLOCATED))
		xstrcat(answer->words, ". A suspended job keeps its memory");
	if (spared)
		xstrfmtcat(
			answer->words,
			". It preempts nothing in partition %s, as SUSPEND needs GANG: see suspend-without-gang in \"savail check\"",
			spared->job->partition);
}

char *why_suspended(const struct cluster_state *cluster,
		    const struct job_request *request)
{
	const job_info_t *job = request->job;
	struct job_names preemptors = { 0 }, peers = { 0 };
	char *words = NULL;

	if (!job_spec_occupies(true, job->priority,
			       cluster->config->preempt_mode))
		return xstrdup("is suspended until \"scontrol resume\"");

	for (uint32_t i = 0; i < cluster->jobs->record_count; i++) {
		const job_info_t *other = &cluster->jobs->job_array[i];

		if (!IS_JOB_RUNNING(other) ||
		    !_overlap(other->node_inx, job->node_inx))
			continue;
		if (_threat(cluster, other, request) == AVAIL_PREEMPT_SUSPEND)
			_name_job(&preemptors, other);
		else
			_name_job(&peers, other);
	}

	if (preemptors.count) {
		xstrcat(words, "is suspended, preempted by ");
		_add_names(&words, &preemptors);
	} else if (peers.count) {
		xstrcat(words, "is suspended, taking turns with ");
		_add_names(&words, &peers);
	} else {
		xstrcat(words,
			"is suspended until the jobs that displaced it give way");
	}
	xfree(peers.ids);
	return words;
}
