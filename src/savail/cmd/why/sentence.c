/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One sentence on what a pending job waits for, and what would change that. */

#include "avail_math.h"
#include "cmd/why/queue.h"
#include "cmd/why/why.h"
#include "diagnosis/shortage.h"
#include "model/partition_bar.h"
#include "slurm/job_id.h"
#include "slurm/node.h"

/* Reasons that need no figures. */
static const struct {
	uint32_t reason;
	enum cause cause;
	const char *words;
} plain[] = {
	{ WAIT_HELD, CAUSE_HELD,
	  "is held until an administrator runs \"scontrol release\"" },
	{ WAIT_HELD_USER, CAUSE_HELD,
	  "is held until its owner runs \"scontrol release\"" },
	{ WAIT_MAX_REQUEUE, CAUSE_HELD,
	  "was requeued too often, and is held until \"scontrol release\"" },
	{ WAIT_RESV_DELETED, CAUSE_RESERVATION,
	  "lost its reservation, and is held until \"scontrol release\"" },
	{ WAIT_RESERVATION, CAUSE_RESERVATION,
	  "waits for its reservation to begin" },
	{ WAIT_PART_DOWN, CAUSE_PARTITION,
	  "waits for an administrator to set its partition up" },
	{ WAIT_PART_INACTIVE, CAUSE_PARTITION,
	  "waits for an administrator to set its partition up" },
	{ WAIT_PART_CONFIG, CAUSE_LIMIT,
	  "asks for more than its partition allows, or has an account or QOS that it bars. Change the request or the partition" },
	{ WAIT_PART_NODE_LIMIT, CAUSE_LIMIT,
	  "asks for a node count that its partition does not allow. Change either" },
	{ WAIT_PART_TIME_LIMIT, CAUSE_LIMIT,
	  "asks for more time than its partition's MaxTime. Lower its time limit" },
	{ WAIT_PN_MEM_LIMIT, CAUSE_LIMIT,
	  "is over MaxMemPerNode or MaxMemPerCPU. Ask for less memory" },
	{ WAIT_ARRAY_TASK_LIMIT, CAUSE_LIMIT,
	  "is at its array's limit of running tasks, and goes on as they end" },
	{ WAIT_ACCOUNT, CAUSE_PARTITION,
	  "has an account that its partition does not allow. Change either" },
	{ FAIL_ACCOUNT, CAUSE_LIMIT,
	  "has an account that is not valid. Give it another" },
	{ FAIL_QOS, CAUSE_LIMIT,
	  "has a QOS that is not valid. Give it another" },
	{ WAIT_CLEANING, CAUSE_BEGIN_TIME,
	  "waits for its last run to be cleaned up" },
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

static bool _is_about_partition(uint32_t reason)
{
	return (reason == WAIT_PART_DOWN) || (reason == WAIT_PART_INACTIVE) ||
	       (reason == WAIT_PART_NODE_LIMIT) ||
	       (reason == WAIT_PART_TIME_LIMIT);
}

/*
 * Until a scheduler has tried the job, Slurm does not say which limit it is.
 * With several partitions, its reason is that of whichever it tried last.
 * "Reservation" also stands for nodes that a reservation keeps from the job.
 */
static uint32_t _precise_reason(const struct partition_fit *part_fit)
{
	const struct job_request *request = &part_fit->test.request;
	uint32_t reason = request->job->state_reason;
	uint32_t bar = partition_bar(part_fit->test.cluster, request);

	if ((reason == WAIT_PART_CONFIG) && (bar != WAIT_NO_REASON))
		return bar;
	if ((reason == WAIT_PART_CONFIG) && (part_fit->cause == CAUSE_LIMIT))
		return WAIT_NO_REASON;
	if ((reason == WAIT_RESERVATION) &&
	    (!request->job->resv_name || part_fit->own.begun))
		return WAIT_NO_REASON;
	if (strchr(request->job->partition, ',') &&
	    (_is_about_partition(reason) || (reason == WAIT_PRIORITY)))
		return bar;
	return reason;
}

/* Returns false if the reason leaves it to the nodes. */
static bool _say_reason(struct answer *answer, const job_info_t *job)
{
	const char *reason = compat_job_reason(job);
	uint32_t code = _precise_reason(&answer->part_fit);

	for (size_t i = 0; i < ARRAY_SIZE(plain); i++) {
		if (plain[i].reason == code) {
			SAY(answer, plain[i].cause, "%s", plain[i].words);
			return true;
		}
	}

	if ((job->state_reason == WAIT_LICENSES) && why_say_licenses(answer))
		return true;
	if ((job->state_reason == WAIT_TIME) &&
	    why_say_requeued(answer, MAX(job->eligible_time, job->start_time)))
		return true;

	if (job->state_reason == WAIT_LICENSES)
		SAY(answer, CAUSE_LICENSES,
		    "waits for licenses (%s) that other jobs or reservations have to give up",
		    _or(job->licenses, "unnamed"));
	else if (job->state_reason == WAIT_DEP_INVALID)
		SAY(answer, CAUSE_DEPENDENCY,
		    "depends on %s, which can never be met. Cancel it or change its Dependency",
		    _or(job->dependency, "another job"));
	else if ((job->state_reason == WAIT_DEPENDENCY) ||
		 ((job->state_reason == WAIT_NO_REASON) && job->dependency))
		SAY(answer, CAUSE_DEPENDENCY,
		    "can start once its dependency %s is met or removed",
		    _or(job->dependency, "on another job"));
	else if ((job->state_reason == WAIT_TIME) ||
		 (job->eligible_time > time(NULL)))
		SAY(answer, CAUSE_BEGIN_TIME,
		    "may not begin before %s, unless its StartTime is changed",
		    why_moment(MAX(job->eligible_time, job->start_time)).text);
	else if (!strncmp(reason, "QOS", 3) || !strncmp(reason, "Assoc", 5) ||
		 (!strncmp(reason, "Max", 3) && xstrstr(reason, "PerAcc")))
		_say_limit(answer, job, reason);
	else if (!job->priority && (job->state_reason != FAIL_BAD_CONSTRAINTS))
		SAY(answer, CAUSE_HELD,
		    "is held (%s) until \"scontrol release\"", reason);
	return answer->words;
}

/* Add how many nodes are free, if it is nodes that the job is short of. */
static bool _add_node_count(struct answer *answer)
{
	const struct partition_fit *part_fit = &answer->part_fit;
	const struct job_request *request = &part_fit->test.request;
	uint32_t alternatives = part_fit->constraint.alternatives;
	uint32_t open = 0, alike[CONSTRAINT_MAX_PARTS] = { 0 }, most = 0;

	for (uint32_t i = 0; i < part_fit->count; i++) {
		const struct node_fit *fit = &part_fit->nodes[i];

		if (fit->causes || (fit->partition != request->partition))
			continue;
		open++;
		for (uint32_t part = 0; part < part_fit->constraint.part_count;
		     part++) {
			alike[part] +=
				((fit->parts_met & alternatives) >> part) & 1;
			most = MAX(most, alike[part]);
		}
	}

	if (request->min_nodes < 2)
		return false;
	if (open < request->min_nodes)
		xstrfmtcat(answer->words, ": it needs %u nodes, and %u %s free",
			   request->min_nodes, open,
			   (open == 1) ? "is" : "are");
	else if (alternatives && (most < request->min_nodes))
		xstrfmtcat(
			answer->words,
			": its constraint %s wants %u nodes of one type, and no type has more than %u free",
			request->job->features, request->min_nodes, most);
	else
		return false;
	return true;
}

static void _say_shortage(struct answer *answer, const char *what,
			  const char *unit)
{
	enum cause cause = answer->part_fit.cause;
	bool lasting = CAUSE_BIT(cause) & CAUSES_LASTING;
	const struct node_fit *nearest =
		shortage_nearest(&answer->part_fit, lasting);
	const struct figures *figures =
		nearest ? shortage_figures(nearest, cause) : NULL;

	if (nearest && (figures == &nearest->gres) &&
	    !gres_is_gpu(&nearest->gres_asked))
		what = nearest->gres_asked.name;
	if (lasting)
		SAY(answer, cause, "cannot get the %s that it asks for", what);
	else
		SAY(answer, cause, "waits for %s", what);

	if (nearest && (figures == &nearest->memory) && !figures->needed) {
		xstrcat(answer->words,
			": under DefMemPerCPU=0 it needs a node where no job holds any. It can start sooner with --mem");
		return;
	}
	if (!lasting && _add_node_count(answer))
		nearest = NULL;
	else if (figures)
		xstrfmtcat(answer->words,
			   ": it needs %" PRIu64 "%s on %s, which has %" PRIu64
			   "%s %s",
			   figures->needed, unit, nearest->node->name,
			   shortage_left(figures, lasting), unit,
			   lasting ? "at most" : "unallocated");
	else if (answer->part_fit.own.confined)
		xstrcat(answer->words, ": its reservation has too little left");
	else
		xstrcat(answer->words,
			": its nodes have too little left between them");
	if (lasting && nearest && (figures == &nearest->memory) &&
	    (figures->usable < node_usable_mb(nearest->node)))
		xstrcat(answer->words, " under MaxMemPerNode");
	shortage_add_loss(&answer->words, nearest, answer->part_fit.cause);
	if (nearest && (figures == &nearest->cpus) && nearest->cpus_bound)
		xstrfmtcat(answer->words, " %s", nearest->cpus_bound);
	xstrcat(answer->words,
		lasting ?
			". Ask for less, or choose another partition" :
			". It can start when other jobs end, or sooner with a smaller request");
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
	const struct job_request *request = &answer->part_fit.test.request;

	if (compat_wants_topology_alone(request->job, request->partition))
		return "its claim to a part of the topology alone";
	if (answer->order.other_topology && !_fits_one_node(&answer->part_fit))
		return "the topology";
	return NULL;
}

/* The nodes have room, as far as can be seen from outside the controller. */
static void _say_room(struct answer *answer, const job_info_t *job)
{
	const char *placement = _placement(answer);

	if (!answer->part_fit.constraint.understood)
		SAY(answer, CAUSE_UNKNOWN,
		    "may wait for features: savail cannot tell which nodes meet the constraint \"%s\"",
		    job->features);
	else if (reservations_may_be_hidden(answer->part_fit.test.cluster) &&
		 (job->state_reason != WAIT_PRIORITY) &&
		 (job->state_reason != WAIT_NO_REASON))
		SAY(answer, CAUSE_RESERVATION,
		    "has room on nodes, but a reservation that PrivateData hides "
		    "from you may be the cause. A shorter time limit may end before it");
	else if (placement && (job->state_reason == WAIT_PRIORITY))
		SAY(answer, CAUSE_PRIORITY,
		    "waits behind jobs of higher priority, and savail cannot "
		    "tell whether the nodes with room suit %s",
		    placement);
	else if (placement && (job->state_reason != WAIT_NO_REASON))
		SAY(answer, CAUSE_UNKNOWN,
		    "has room on nodes, but savail cannot tell whether they "
		    "suit %s. If not, it can start when other jobs end",
		    placement);
	else if (job->state_reason == WAIT_PRIORITY)
		SAY(answer, CAUSE_PRIORITY,
		    "has room on nodes, but jobs of higher priority go first. "
		    "A shorter time limit may let it be backfilled");
	else if (job->het_job_id)
		SAY(answer, CAUSE_UNKNOWN,
		    "has room on nodes, but starts only together with its other "
		    "components. savail cannot tell whether all fit at once");
	else if (job->state_reason == WAIT_NO_REASON)
		SAY(answer, CAUSE_UNKNOWN,
		    "has room on nodes, and Slurm gives no reason. savail cannot "
		    "tell more before a scheduler has tried it");
	else
		SAY(answer, CAUSE_UNKNOWN,
		    "seems to have room on nodes, so savail cannot tell why Slurm "
		    "says %s. It does not weigh sockets, or jobs that you cannot see",
		    compat_job_reason(job));
}

static const char *_node_words(const struct partition_fit *part_fit)
{
	const struct job_request *request = &part_fit->test.request;

	switch (part_fit->cause) {
	case CAUSE_EXCLUDED:
		return "has too few nodes left by --exclude or --nodelist. Change those";
	case CAUSE_FEATURES:
		return "finds too few nodes with the features that it asks for. Change its constraint";
	case CAUSE_DISK_TOO_SMALL:
		return "finds too few nodes with the temporary disk that it asks for. Lower --tmp";
	case CAUSE_LIMIT:
		return "needs more CPUs on a node than its partition's MaxCPUsPerNode. Ask for fewer";
	case CAUSE_RESERVATION:
		if (part_fit->own.confined)
			return "needs more than its reservation has. Ask for less, "
			       "or run it outside the reservation";
		return "is kept off its nodes by a reservation. It can start after that, "
		       "or, if that has yet to begin, with a time limit that ends before it";
	case CAUSE_NODE_STATE:
		return "waits for nodes that take no jobs now. It can start when they are back in service";
	case CAUSE_EXCLUSIVE:
		if (request->job->shared == JOB_SHARED_USER)
			return "waits for nodes with no other user's jobs";
		return request->sizing.whole_node ?
			       "waits for nodes to itself" :
			       "waits for nodes that other jobs have exclusively";
	case CAUSE_PREEMPTION:
		return "waits for jobs that it may preempt. It can start when their "
		       "GraceTime or PreemptExemptTime is over";
	default:
		return "does not seem to fit its partition even when that is idle, "
		       "and savail cannot tell which part of the request is at fault";
	}
}

/* A node that only OverSubscribe keeps from the job, or NULL. */
static const struct node_fit *
_unshared_node(const struct partition_fit *part_fit)
{
	for (uint32_t i = 0; i < part_fit->count; i++) {
		const struct node_fit *fit = &part_fit->nodes[i];

		if (fit->by_oversubscribe && !(fit->causes & ~CAUSES_BUSY))
			return fit;
	}
	return NULL;
}

static void _say_exclusive(struct answer *answer)
{
	const struct partition_fit *part_fit = &answer->part_fit;
	const struct node_fit *fit = _unshared_node(part_fit);
	char *id;

	if (!fit) {
		SAY(answer, CAUSE_EXCLUSIVE, "%s", _node_words(part_fit));
		_add_node_count(answer);
		xstrcat(answer->words, ". It can start when other jobs end");
		return;
	}
	id = job_id_format(fit->by_oversubscribe);
	SAY(answer, CAUSE_EXCLUSIVE,
	    "waits for job %s to leave %s: only one of the two may oversubscribe, and Slurm keeps such jobs on separate nodes",
	    id, fit->node->name);
	xfree(id);
}

static void _say_lost(struct answer *answer)
{
	char *loss = shortage_describe_loss(&answer->part_fit);

	SAY(answer, CAUSE_MEMORY_LOST,
	    "waits for lost memory: %s. It starts by itself when the memory is back; \"savail probe\" on the node says where it went",
	    loss);
	xfree(loss);
}

void why_sentence(struct answer *answer)
{
	const struct job_request *request = &answer->part_fit.test.request;
	enum cause cause = answer->part_fit.cause;

	if (_say_reason(answer, request->job))
		return;
	if (!(CAUSE_BIT(cause) & CAUSES_LASTING) && why_say_licenses(answer))
		return;
	answer->order = order_find(&answer->part_fit);
	if (why_say_order(answer))
		return;
	if (((cause == CAUSE_UNKNOWN) || (CAUSE_BIT(cause) & CAUSES_LASTING)) &&
	    cluster_hidden_nodes(answer->part_fit.test.cluster,
				 request->partition))
		SAY(answer, CAUSE_UNKNOWN,
		    "needs nodes that Slurm does not show, so savail cannot "
		    "tell what it waits for");
	else if ((cause == CAUSE_MEMORY_ALLOCATED) ||
		 (cause == CAUSE_MEMORY_TOO_SMALL))
		_say_shortage(answer, "memory", " MB");
	else if ((cause == CAUSE_CPUS_ALLOCATED) ||
		 (cause == CAUSE_CPUS_TOO_FEW))
		_say_shortage(answer, "CPUs", "");
	else if ((cause == CAUSE_GPUS_ALLOCATED) ||
		 (cause == CAUSE_GPUS_TOO_FEW))
		_say_shortage(answer, "GPUs", "");
	else if ((cause == CAUSE_GRES_ALLOCATED) ||
		 (cause == CAUSE_GRES_TOO_FEW))
		_say_shortage(answer, "generic resources", "");
	else if (cause == CAUSE_MEMORY_LOST)
		_say_lost(answer);
	else if (cause == CAUSE_EXCLUSIVE)
		_say_exclusive(answer);
	else if (cause == CAUSE_AVAILABLE)
		_say_room(answer, request->job);
	else
		SAY(answer, cause, "%s", _node_words(&answer->part_fit));

	if (CAUSE_BIT(cause) & CAUSES_BUSY)
		why_add_preemption(answer);
}
