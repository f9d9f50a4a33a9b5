/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The answers that name the jobs which went, or go, before this one. */

#include "cmd/why/queue.h"

#include "diagnosis/job_names.h"
#include "model/preemption.h"
#include "slurm/job_id.h"

#define MINUTES_PER_HOUR 60
/* From a requeue to the preemptor's start, beyond KillWait. */
#define HANDOVER_SECONDS 10

static void _add_advice(struct answer *answer)
{
	const struct order *order = &answer->found.order;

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
	const struct order *order = &answer->found.order;
	char *id;

	/* A job that is preempting has had its turn. */
	if (!order->ahead ||
	    (!order->planned &&
	     (answer->found.part_fit.cause == CAUSE_PREEMPTION)))
		return false;

	id = job_id_format(order->ahead);
	SAY(answer, CAUSE_PRIORITY, "waits for job %s, which %s and ", id,
	    because[order->precedence]);
	xfree(id);
	if (order->planned)
		xstrfmtcat(answer->words, "is planned on %s at %s",
			   order->ahead->sched_nodes,
			   text_moment(order->ahead->start_time).text);
	else
		xstrcat(answer->words, "waits for some of the same nodes");
	_add_advice(answer);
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
	const struct cluster_state *cluster =
		answer->found.part_fit.test.cluster;
	const struct job_request *request =
		&answer->found.part_fit.test.request;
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
			job_names_add(&preemptors, other);
	}

	SAY(answer, CAUSE_BEGIN_TIME, "was %srequeued at %s",
	    job->preempt_time ? "preempted and " : "",
	    text_moment(job->submit_time).text);
	if (preemptors.count) {
		xstrcat(answer->words, ", most likely preempted by ");
		job_names_write(&answer->words, &preemptors);
	}
	xstrfmtcat(answer->words, ". It may not begin again before %s",
		   text_moment(begin).text);
	return true;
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
			job_names_add(&preemptors, other);
		else
			job_names_add(&peers, other);
	}

	if (preemptors.count) {
		xstrcat(words, "is suspended, preempted by ");
		job_names_write(&words, &preemptors);
	} else if (peers.count) {
		xstrcat(words, "is suspended, taking turns with ");
		job_names_write(&words, &peers);
	} else {
		xstrcat(words,
			"is suspended until the jobs that displaced it give way");
	}
	xfree(peers.ids);
	return words;
}
