/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One sentence on what a pending job waits for, and what would change that. */

#include "cmd/why/sentence.h"

#include "diagnosis/dealing.h"
#include "diagnosis/held_jobs.h"

#include "cmd/why/queue.h"

struct plain_reason {
	uint32_t reason;
	enum cause cause;
	const char *words;
};

/* What keeps the job waiting whatever it asks for. */
static const struct plain_reason states[] = {
	{ WAIT_HELD, CAUSE_HELD,
	  "is held until an administrator runs \"scontrol release\"" },
	{ WAIT_HELD_USER, CAUSE_HELD,
	  "is held until its owner runs \"scontrol release\"" },
	{ WAIT_MAX_REQUEUE, CAUSE_HELD,
	  "was requeued too often, and is held until \"scontrol release\"" },
	{ WAIT_RESV_DELETED, CAUSE_RESERVATION,
	  "lost its reservation, and is held until \"scontrol release\"" },
	{ WAIT_ARRAY_TASK_LIMIT, CAUSE_LIMIT,
	  "is at its array's limit of running tasks, and goes on as they end" },
	{ FAIL_ACCOUNT, CAUSE_LIMIT,
	  "has an account that is not valid. Give it another" },
	{ FAIL_QOS, CAUSE_LIMIT,
	  "has a QOS that is not valid. Give it another" },
	{ WAIT_CLEANING, CAUSE_BEGIN_TIME,
	  "waits for its last run to be cleaned up" },
	{ 0 }
};

/* For when Slurm blames the partition, and savail finds no figure at fault. */
static const struct plain_reason partition_reasons[] = {
	{ WAIT_PART_CONFIG, CAUSE_LIMIT,
	  "asks for more than its partition allows, or has an account or QOS that it bars. Change the request or the partition" },
	{ WAIT_PART_NODE_LIMIT, CAUSE_LIMIT,
	  "asks for a node count that its partition does not allow. Change either" },
	{ WAIT_PART_TIME_LIMIT, CAUSE_LIMIT,
	  "asks for more time than its partition's MaxTime. Lower its time limit" },
	{ WAIT_PN_MEM_LIMIT, CAUSE_LIMIT,
	  "is over MaxMemPerNode or MaxMemPerCPU. Ask for less memory" },
	{ WAIT_ACCOUNT, CAUSE_PARTITION,
	  "has an account or a Unix group that its partition does not allow. Change the account or the partition" },
	{ 0 }
};

/* What comes before the diagnosis's own words. */
static const char *const openings[] = {
	[CAUSE_EXCLUDED] = "cannot get its nodes",
	[CAUSE_FEATURES] = "cannot get the features that it asks for",
	[CAUSE_GPUS_TOO_FEW] = "cannot get the GPUs that it asks for",
	[CAUSE_GRES_TOO_FEW] =
		"cannot get the generic resources that it asks for",
	[CAUSE_CPUS_TOO_FEW] = "cannot get the CPUs that it asks for",
	[CAUSE_MEMORY_TOO_SMALL] = "cannot get the memory that it asks for",
	[CAUSE_DISK_TOO_SMALL] = "cannot get the disk that it asks for",
	[CAUSE_LIMIT] = "can never start",
	[CAUSE_RESERVATION] = "waits for nodes",
	[CAUSE_NODE_STATE] = "waits for nodes",
	[CAUSE_MEMORY_LOST] = "waits for lost memory",
	[CAUSE_EXCLUSIVE] = "waits for nodes",
	[CAUSE_GPUS_ALLOCATED] = "waits for GPUs",
	[CAUSE_GRES_ALLOCATED] = "waits for generic resources",
	[CAUSE_CPUS_ALLOCATED] = "waits for CPUs",
	[CAUSE_MEMORY_ALLOCATED] = "waits for memory",
	[CAUSE_PREEMPTION] = "waits for a preemption",
	[CAUSE_PARTITION] = "cannot start in its partition",
	[CAUSE_LICENSES] = "waits for licenses",
	[CAUSE_TOPOLOGY] = "waits for nodes that go together",
	[CAUSE_UNKNOWN] = "cannot start on the nodes that savail sees",
};

static const char *_or(const char *text, const char *otherwise)
{
	return text ? text : otherwise;
}

/* Slurm has some hundred reasons of this kind, which their names describe. */
static void _say_limit(struct answer *answer, const job_info_t *job,
		       const char *reason)
{
	bool qos = !strncmp(reason, "QOS", 3);
	bool own_size =
		xstrstr(reason, "PerJob") || xstrstr(reason, "PerNode") ||
		xstrstr(reason, "NotSatisfied") ||
		xstrstr(reason, "NotAllowed") || !strncmp(reason, "QOSMin", 6);

	SAY(answer, CAUSE_LIMIT,
	    "is held back by the limit %s of %s \"%s\"%s. It asks for %s, and "
	    "can start %swhen the request or the limit is changed",
	    reason, qos ? "QOS" : "account",
	    _or(qos ? job->qos : job->account, ""),
	    qos ? " or of its partition's QOS" : "",
	    _or(job->tres_req_str, "nothing"),
	    own_size ? "only " : "when less is in use under that limit, or ");
}

static bool _say_plainly(struct answer *answer, const job_info_t *job,
			 const struct plain_reason *known)
{
	while (known->words && (known->reason != job->state_reason))
		known++;
	if (known->words)
		SAY(answer, known->cause, "%s", known->words);
	return known->words;
}

/* Returns false if no hold, dependency or time keeps the job waiting. */
static bool _say_state(struct answer *answer, const job_info_t *job)
{
	time_t begin = MAX(job->eligible_time, job->start_time);

	if (_say_plainly(answer, job, states) ||
	    ((job->state_reason == WAIT_TIME) &&
	     why_say_requeued(answer, begin)))
		return true;

	if (job->state_reason == WAIT_DEP_INVALID)
		SAY(answer, CAUSE_DEPENDENCY,
		    "depends on %s, which can never be met. Cancel it or change its Dependency",
		    _or(job->dependency, "another job"));
	else if ((job->state_reason == WAIT_DEPENDENCY) ||
		 ((job->state_reason == WAIT_NO_REASON) && job->dependency))
		SAY(answer, CAUSE_DEPENDENCY,
		    "can start once its dependency %s is met or removed",
		    _or(job->dependency, "on another job"));
	/*
	 * "Reservation" also stands for nodes that another one keeps from it.
	 */
	else if ((job->state_reason == WAIT_RESERVATION) && job->resv_name &&
		 !answer->found.part_fit.own.begun && !answer->found.never)
		SAY(answer, CAUSE_RESERVATION,
		    "waits for its reservation to begin");
	else if ((job->state_reason == WAIT_TIME) ||
		 (job->eligible_time > time(NULL)))
		SAY(answer, CAUSE_BEGIN_TIME,
		    "may not begin before %s, unless its StartTime is changed",
		    text_moment(begin).text);
	else if (!job->priority && (job->state_reason != FAIL_BAD_CONSTRAINTS))
		SAY(answer, CAUSE_HELD,
		    "is held (%s) until \"scontrol release\"",
		    compat_job_reason(job));
	else if (held_jobs_includes(job) && !answer->found.never &&
		 (answer->found.cause != CAUSE_TOPOLOGY) &&
		 (answer->found.cause != CAUSE_UNKNOWN))
		SAY(answer, CAUSE_HELD,
		    "was held by Slurm when it fitted no nodes (BadConstraints). The nodes are large enough for it now, so \"scontrol release\" has it tried again");
	return answer->words;
}

static char *_limit_opening(const struct limits *limits,
			    const struct limit *limit)
{
	const job_info_t *job = limits->request.job;

	if (!limit->never)
		return xstrdup("waits under a limit");
	if (strchr(job->partition, ','))
		return xstrdup_printf("cannot start in partition \"%s\"",
				      limits->request.partition->name);
	if (xstrchr(job->qos, ','))
		return xstrdup("cannot start under its first QOS");
	if (limit->certain || (limit->needed == limit->asked))
		return xstrdup("can never start");
	return xstrdup("cannot start on the nodes that Slurm tries first");
}

static void _say_figures(struct answer *answer, const struct limit *limit)
{
	char *reason = limit_explain(&answer->found.limits, limit);

	answer->cause = CAUSE_LIMIT;
	answer->words = _limit_opening(&answer->found.limits, limit);
	xstrfmtcat(answer->words, ": %s", reason);
	xfree(reason);
}

static void _say_diagnosis(struct answer *answer)
{
	const struct diagnosis *found = &answer->found;

	if (found->limit)
		_say_figures(answer, found->limit);
	else
		SAY(answer, found->cause, "%s: %s", openings[found->cause],
		    found->reason);
}

/* Whether Slurm itself blames a limit of this one's owner. */
static bool _slurm_blames(const job_info_t *job, const struct limit *limit)
{
	const char *reason = compat_job_reason(job);

	if (limit->assoc)
		return !strncmp(reason, "Assoc", 5);
	if (limit->qos)
		return (!strncmp(reason, "QOS", 3) &&
			(job->state_reason != WAIT_QOS) &&
			(job->state_reason != WAIT_QOS_THRES)) ||
		       xstrstr(reason, "PerAcc");
	return (job->state_reason == WAIT_PART_CONFIG) ||
	       (job->state_reason == WAIT_PART_NODE_LIMIT) ||
	       (job->state_reason == WAIT_PART_TIME_LIMIT) ||
	       (job->state_reason == WAIT_PN_MEM_LIMIT);
}

/*
 * Slurm may know of a cause that savail is not certain of, or may not see.
 * With several partitions, its reason is that of whichever it tried last.
 */
static bool _say_slurms_reason(struct answer *answer, const job_info_t *job)
{
	const struct limits *limits = &answer->found.limits;
	const char *reason = compat_job_reason(job);
	bool of_association = !strncmp(reason, "Assoc", 5);
	bool of_qos = !strncmp(reason, "QOS", 3);

	for (uint32_t i = 0; !answer->words && (i < limits->count); i++)
		if (_slurm_blames(job, &limits->exceeded[i]))
			_say_figures(answer, &limits->exceeded[i]);
	if (answer->words)
		return true;

	if (limits->unseen &&
	    (of_association || (of_qos && !limits->accounting.info)))
		SAY(answer, CAUSE_LIMIT,
		    "is held back by a limit that is hidden from you (%s), of %s. "
		    "An administrator can see whether waiting will help",
		    reason,
		    of_association ? "its account or one above that" :
				     "its QOS or its partition's");
	else if (of_qos || of_association ||
		 (!strncmp(reason, "Max", 3) && xstrstr(reason, "PerAcc")))
		_say_limit(answer, job, reason);
	else if (job->state_reason == WAIT_LICENSES)
		SAY(answer, CAUSE_LICENSES,
		    "waits for licenses (%s) that other jobs or reservations have to give up",
		    _or(job->licenses, "unnamed"));
	else if (!strchr(job->partition, ','))
		_say_plainly(answer, job, partition_reasons);
	return answer->words;
}

static bool _fits_one_node(const struct partition_fit *part_fit)
{
	const struct fit_test *test = &part_fit->test;

	for (uint32_t i = 0; i < part_fit->count; i++) {
		const struct node_fit *fit = &part_fit->nodes[i];

		if (!fit->causes &&
		    (node_fit_tasks(test, fit, 0) >= test->request.tasks) &&
		    (node_fit_gpus(fit, 0) >=
		     test->request.sizing.gpus_per_job))
			return test->request.min_nodes == 1;
	}
	return false;
}

/* What may restrict the job's nodes in ways that are not weighed, or NULL. */
static const char *_placement(const struct answer *answer)
{
	const struct job_request *request =
		&answer->found.part_fit.test.request;

	if (compat_wants_topology_alone(request->job, request->partition))
		return "its claim to a part of the topology alone";
	if (answer->found.order.other_topology &&
	    !_fits_one_node(&answer->found.part_fit))
		return "the topology";
	return NULL;
}

/* The nodes have room, as far as can be seen from outside the controller. */
static void _say_room(struct answer *answer, const job_info_t *job)
{
	const char *placement = _placement(answer);
	char *dealing = dealing_describe(&answer->found.part_fit);
	bool is_behind = (job->state_reason == WAIT_PRIORITY) &&
			 order_may_have_rival(&answer->found.part_fit);

	if (!answer->found.part_fit.constraint.understood)
		SAY(answer, CAUSE_UNKNOWN,
		    "may wait for features: savail cannot tell which nodes meet the constraint \"%s\"",
		    job->features);
	else if (reservations_may_be_hidden(
			 answer->found.part_fit.test.cluster) &&
		 (job->state_reason != WAIT_PRIORITY) &&
		 (job->state_reason != WAIT_NO_REASON))
		SAY(answer, CAUSE_RESERVATION,
		    "has room on nodes, but a reservation that PrivateData hides "
		    "from you may be the cause. A shorter time limit may end before it");
	else if (placement && is_behind)
		SAY(answer, CAUSE_PRIORITY,
		    "waits behind jobs of higher priority, and savail cannot "
		    "tell whether the nodes with room suit %s",
		    placement);
	else if (placement && (job->state_reason != WAIT_NO_REASON))
		SAY(answer, CAUSE_UNKNOWN,
		    "has room on nodes, but savail cannot tell whether they "
		    "suit %s. If not, it can start when other jobs end",
		    placement);
	else if (is_behind)
		SAY(answer, CAUSE_PRIORITY,
		    "has room on nodes, but jobs of higher priority go first. "
		    "A shorter time limit may let it be backfilled");
	else if (job->het_job_id)
		SAY(answer, CAUSE_UNKNOWN,
		    "has room on nodes, but starts only together with its other "
		    "components. savail cannot tell whether all fit at once");
	else if (job->state_reason == WAIT_PRIORITY)
		SAY(answer, CAUSE_UNKNOWN,
		    "has room on nodes, and no other job waits for nodes. Slurm's reason is from an earlier pass, and the next one should start it");
	else if (job->state_reason == WAIT_NO_REASON)
		SAY(answer, CAUSE_UNKNOWN,
		    "has room on nodes, and Slurm gives no reason. savail cannot "
		    "tell more before a scheduler has tried it");
	else if (dealing && (job->state_reason == WAIT_RESOURCES))
		SAY(answer, CAUSE_UNKNOWN,
		    "seems to have room on nodes, so savail cannot tell for certain why it waits. Such a job can wait for ever: %s",
		    dealing);
	else
		SAY(answer, CAUSE_UNKNOWN,
		    "seems to have room on nodes, so savail cannot tell why Slurm "
		    "says %s. It does not weigh jobs that you cannot see",
		    compat_job_reason(job));
	xfree(dealing);
}

void why_sentence(struct answer *answer)
{
	const struct diagnosis *found = &answer->found;
	const job_info_t *job = found->request.job;
	bool by_nodes = !found->never && !found->limit &&
			(found->cause != CAUSE_PARTITION) &&
			(found->cause != CAUSE_LICENSES);

	if (_say_state(answer, job) ||
	    (by_nodes &&
	     (_say_slurms_reason(answer, job) || why_say_order(answer))))
		return;
	if (found->reason)
		_say_diagnosis(answer);
	else
		_say_room(answer, job);
}
