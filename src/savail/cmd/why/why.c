/* SPDX-License-Identifier: GPL-2.0-or-later */
/* savail why: what a job waits for, or how its memory was arrived at. */

#include "cmd/why/why.h"

#include "cmd/why/ended.h"
#include "cmd/why/limits.h"
#include "model/partition_bar.h"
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

/* Add the nodes of other that into does not have, and free the rest. */
static void _merge(struct partition_fit *into, struct partition_fit *other)
{
	uint32_t node_count = into->test.cluster->nodes->record_count;
	bool *listed = xcalloc(node_count + 1, sizeof(*listed));

	for (uint32_t i = 0; i < into->count; i++)
		listed[into->nodes[i].index] = true;
	for (uint32_t i = 0; i < other->count; i++)
		if (!listed[other->nodes[i].index])
			into->nodes[into->count++] = other->nodes[i];
	xfree(other->nodes);
	xfree(listed);
}

/* The later its cause, the nearer the job is to starting there. */
static uint32_t _promise(const struct partition_fit *part_fit)
{
	return (part_fit->cause == CAUSE_UNKNOWN) ? 0 : (part_fit->cause + 1);
}

static bool _is_barred(const struct partition_fit *part_fit)
{
	return (partition_bar(part_fit->test.cluster,
			      &part_fit->test.request) != WAIT_NO_REASON) ||
	       why_limits_bar(part_fit);
}

static struct answer _answer(const struct cluster_state *cluster,
			     const struct node_jobs *node_jobs,
			     const reserve_info_msg_t *reservations,
			     const job_info_t *job)
{
	struct answer answer = { 0 };
	struct partition_fit *best = &answer.part_fit;
	const char *names;

	for (const partition_info_t *partition =
		     _first_partition(cluster, job, &names);
	     partition; partition = cluster_next_partition(cluster, &names)) {
		struct job_request request =
			job_request_read(cluster, job, partition);
		struct partition_fit next = partition_fit_make(
			cluster, node_jobs, reservations, &request);

		if (!best->nodes) {
			*best = next;
		} else if (_is_barred(&next) && !_is_barred(best)) {
			xfree(next.nodes);
		} else if (_is_barred(best) && !_is_barred(&next)) {
			xfree(best->nodes);
			*best = next;
		} else if (_promise(&next) > _promise(best)) {
			_merge(&next, best);
			*best = next;
		} else {
			_merge(best, &next);
		}
	}
	why_sentence(&answer);
	why_limits(&answer);
	return answer;
}

static void _free_answer(struct answer *answer)
{
	xfree(answer->part_fit.nodes);
	xfree(answer->words);
	limits_free(&answer->limits);
}

/* Whether nothing is known to keep the job itself waiting. */
static bool _is_ready(const struct answer *answer)
{
	if (answer->cause == CAUSE_PRIORITY)
		return !answer->order.planned;
	return (answer->cause == CAUSE_PREEMPTION) ||
	       ((answer->cause == CAUSE_UNKNOWN) &&
		(answer->part_fit.cause == CAUSE_AVAILABLE));
}

static void _blame_component(struct answer *answer, const struct answer *other)
{
	char *id = job_id_format(other->part_fit.test.request.job);

	xfree(answer->words);
	SAY(answer, other->cause, "starts only with its component %s, which %s",
	    id, other->words);
	answer->order = other->order;
	xfree(id);
}

/* A heterogeneous job waits for whichever of its components lacks nodes. */
static enum exit_status _explain_pending(const struct cluster_state *cluster,
					 const struct job_id *id,
					 const job_info_t *job, bool json)
{
	const reserve_info_msg_t *reservations = reservations_load();
	struct node_jobs node_jobs = node_jobs_index(cluster);
	struct answer answer = _answer(cluster, &node_jobs, reservations, job);

	for (uint32_t i = 0; (i < cluster->jobs->record_count) &&
			     job->het_job_id && _is_ready(&answer);
	     i++) {
		const job_info_t *other = &cluster->jobs->job_array[i];
		struct answer next;

		if ((other == job) || (other->het_job_id != job->het_job_id) ||
		    !IS_JOB_PENDING(other))
			continue;
		next = _answer(cluster, &node_jobs, reservations, other);
		if (_is_ready(&next)) {
			_free_answer(&next);
		} else if (job_id_names(id, other)) {
			_free_answer(&answer);
			answer = next;
		} else {
			_blame_component(&answer, &next);
			_free_answer(&next);
		}
	}

	why_report_pending(&answer, json);
	_free_answer(&answer);
	xfree(node_jobs.occupants);
	xfree(node_jobs.first);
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
		preemption_load(&cluster);
		return _explain_pending(&cluster, &id, job, invocation->json);
	}
	if (IS_JOB_FINISHED(job)) {
		why_report_ended(&cluster, job, invocation->json);
		return EXIT_FINE;
	}

	if (!job_has_started(job))
		die("Slurm does not say what job %s holds", id.text);
	if (IS_JOB_SUSPENDED(job))
		preemption_load(&cluster);
	request = job_request_read(&cluster, job,
				   _first_partition(&cluster, job, &others));
	why_report_started(&cluster, &request, invocation->json);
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
		"Exits with 1 if the job waits, and 0 if it runs or has ended.\n",
	.examples =
		"  savail why 1234\n"
		"  savail why 1234_7    a task of an array\n"
		"  savail why 1234+1    a component of a heterogeneous job\n"
		"  savail why --json 1234 | jq -r '.nodes[] | .name + \" \" + .cause'\n",
	.run = _run,
};
