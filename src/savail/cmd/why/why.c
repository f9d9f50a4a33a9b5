/* SPDX-License-Identifier: GPL-2.0-or-later */
/* savail why: what a job waits for, or how its memory was arrived at. */

#include "cmd/why/ended.h"
#include "cmd/why/pending.h"
#include "cmd/why/sentence.h"
#include "cmd/why/started.h"
#include "model/preemption.h"
#include "slurm/job_id.h"
#include "util/command.h"
#include "util/text.h"

static const partition_info_t *
_first_partition(const struct cluster_state *cluster, const job_info_t *job,
		 const char **others)
{
	const partition_info_t *partition;

	*others = job->partition;
	if (!(partition = cluster_next_partition(cluster, others)))
		die("no permission to see partition \"%s\", or it is gone",
		    job->partition ? job->partition : "");
	return partition;
}

static struct answer _answer(const struct cluster_state *cluster,
			     const job_info_t *job)
{
	struct job_request *requests = NULL;
	struct answer answer = { 0 };
	const char *names;
	size_t count = 0;

	for (const partition_info_t *partition =
		     _first_partition(cluster, job, &names);
	     partition; partition = cluster_next_partition(cluster, &names)) {
		xrecalloc(requests, count + 1, sizeof(*requests));
		requests[count++] = job_request_read(cluster, job, partition);
	}
	answer.found = diagnose(cluster, requests, count, NULL);
	why_sentence(&answer);
	xfree(requests);
	return answer;
}

/* Whether nothing is known to keep the job itself waiting. */
static bool _is_ready(const struct answer *answer)
{
	if (answer->cause == CAUSE_PRIORITY)
		return !answer->found.order.planned;
	return ((answer->cause == CAUSE_PREEMPTION) &&
		!answer->found.victims_until) ||
	       ((answer->cause == CAUSE_UNKNOWN) &&
		(answer->found.part_fit.cause == CAUSE_AVAILABLE));
}

static void _blame_component(struct answer *answer, const struct answer *other)
{
	char *id = job_id_format(other->found.part_fit.test.request.job);

	xfree(answer->words);
	SAY(answer, other->cause, "starts only with its component %s, which %s",
	    id, other->words);
	answer->found.order = other->found.order;
	xfree(id);
}

/* A heterogeneous job waits for whichever of its components lacks nodes. */
static enum exit_status _explain_pending(const struct cluster_state *cluster,
					 const struct job_id *id,
					 const job_info_t *job, bool json)
{
	struct answer answer = _answer(cluster, job);

	for (uint32_t i = 0; (i < cluster->jobs->record_count) &&
			     job->het_job_id && _is_ready(&answer);
	     i++) {
		const job_info_t *other = &cluster->jobs->job_array[i];
		struct answer next;

		if ((other == job) || (other->het_job_id != job->het_job_id) ||
		    !IS_JOB_PENDING(other))
			continue;
		next = _answer(cluster, other);
		if (_is_ready(&next))
			continue;
		if (job_id_names(id, other))
			answer = next;
		else
			_blame_component(&answer, &next);
	}
	why_report_pending(&answer, json);
	return EXIT_FINDINGS;
}

/* Of several records, one that waits comes first, and then one that runs. */
static uint64_t _rank(const job_info_t *job)
{
	uint64_t state =
		IS_JOB_PENDING(job) ? 0 : (IS_JOB_FINISHED(job) ? 2 : 1);

	return (state << 32) | job->job_id;
}

static const job_info_t *_find(const struct cluster_state *cluster,
			       const struct job_id *id)
{
	const job_info_t *found = NULL;

	for (uint32_t i = 0; i < cluster->jobs->record_count; i++) {
		const job_info_t *job = &cluster->jobs->job_array[i];

		if (job_id_names(id, job) &&
		    (!found || (_rank(job) < _rank(found))))
			found = job;
	}
	return found;
}

static enum exit_status _run(const struct invocation *invocation)
{
	struct job_id id = job_id_parse(invocation->operand);
	static struct cluster_state cluster;
	const job_info_t *job;
	struct job_request request;
	const char *others;

	cluster = cluster_load_for(&id);
	if (!(job = _find(&cluster, &id))) {
		why_report_forgotten(&cluster, &id, invocation->json);
		return EXIT_FINE;
	}
	if (IS_JOB_PENDING(job)) {
		if (id.step)
			die("job %u has no step yet, as it is pending",
			    id.number);
		preemption_load(&cluster);
		return _explain_pending(&cluster, &id, job, invocation->json);
	}
	if (IS_JOB_FINISHED(job)) {
		why_report_ended(&cluster, job, id.step, invocation->json);
		return EXIT_FINE;
	}

	if (!job_has_started(job))
		die("Slurm does not say what job %s holds", id.text);
	if (IS_JOB_SUSPENDED(job))
		preemption_load(&cluster);
	request = job_request_read(&cluster, job,
				   _first_partition(&cluster, job, &others));
	why_report_started(&cluster, &request, id.step, invocation->json);
	return IS_JOB_SUSPENDED(job) ? EXIT_FINDINGS : EXIT_FINE;
}

const struct command why_command = {
	.name = "why",
	.summary = "what a job waits for, or how its memory was arrived at",
	.operand = "JOB",
	.needs_operand = true,
	.description =
		"Say what a job waits for and what would change that, and list the nodes\n"
		"by cause. For a running job, show how each node's memory was arrived at.\n"
		"For one that has ended, show what it held and used, and what to ask for.\n"
		"For a step, show its own limit, and whether it was killed at that.\n"
		"Exits with 1 if the job waits, and 0 if it runs or has ended.\n",
	.examples =
		"  savail why 1234\n"
		"  savail why 1234_7    a task of an array\n"
		"  savail why 1234.0    a step\n"
		"  savail why 1234+1    a component of a heterogeneous job\n"
		"  savail why --json 1234 | jq -r '.nodes[] | .name + \" \" + .cause'\n",
	.run = _run,
};
