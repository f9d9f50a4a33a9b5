/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The words for what keeps a job off a partition's nodes. */

#include "diagnosis/nodes.h"

#include "avail_math.h"
#include "diagnosis/job_names.h"
#include "diagnosis/shortage.h"
#include "diagnosis/victims.h"
#include "slurm/job_id.h"
#include "slurm/node.h"
#include "util/text.h"

static const struct figures *_figures(const struct node_fit *fit,
				      enum cause cause)
{
	if ((cause == CAUSE_MEMORY_ALLOCATED) ||
	    (cause == CAUSE_MEMORY_TOO_SMALL) || (cause == CAUSE_MEMORY_LOST))
		return &fit->memory;
	if ((cause == CAUSE_CPUS_ALLOCATED) || (cause == CAUSE_CPUS_TOO_FEW) ||
	    (cause == CAUSE_LIMIT))
		return &fit->cpus;
	return &fit->gres;
}

/* Of the nodes that lack nothing worse, the one that comes nearest, or NULL. */
static const struct node_fit *_nearest(const struct partition_fit *part_fit)
{
	enum cause cause = part_fit->cause;
	bool busy = CAUSE_BIT(cause) & CAUSES_BUSY;
	const struct node_fit *nearest = NULL;
	uint64_t most = 0;

	for (uint32_t i = 0; i < part_fit->count; i++) {
		const struct node_fit *fit = &part_fit->nodes[i];
		const struct figures *figures = _figures(fit, cause);
		uint64_t left = avail_sub(figures->usable,
					  busy ? figures->allocated : 0);

		if ((cause_first(fit->causes) == cause) &&
		    (!nearest || (left > most))) {
			nearest = fit;
			most = left;
		}
	}
	return nearest;
}

static char *_one_node(const struct node_fit *fit, enum cause cause)
{
	const struct figures *figures = _figures(fit, cause);
	struct shortage shortage = { .node = fit->node->name,
				     .lasting = CAUSE_BIT(cause) &
						CAUSES_LASTING };

	if (figures == &fit->memory) {
		shortage.unit = "MB";
		shortage.lost_mb = fit->lost_mb;
		if (shortage.lasting &&
		    (figures->usable < node_usable_mb(fit->node)))
			shortage.bound = "under MaxMemPerNode";
	} else if (figures == &fit->gres) {
		shortage.unit = gres_is_gpu(&fit->gres_asked) ?
					"GPU" :
					fit->gres_asked.name;
		shortage.type = fit->gres_asked.type;
	} else if (fit->sockets.needed) {
		shortage.unit = "socket";
		shortage.cores_on_each = fit->cores_on_each;
		figures = &fit->sockets;
	} else {
		shortage.unit = "CPU";
		shortage.bound = fit->cpus_bound;
	}
	shortage.needed = figures->needed;
	shortage.usable = figures->usable;
	shortage.allocated = figures->allocated;
	return shortage_words(&shortage);
}

/* The most nodes with room that one choice of features, as in [a|b], has. */
static uint32_t _most_alike(const struct partition_fit *part_fit, uint32_t gone)
{
	const struct constraint *constraint = &part_fit->constraint;
	uint32_t alike[CONSTRAINT_MAX_PARTS] = { 0 }, most = 0;

	for (uint32_t i = 0; i < part_fit->count; i++) {
		const struct node_fit *fit = &part_fit->nodes[i];

		for (uint32_t part = 0;
		     !(fit->causes & ~gone) && (part < constraint->part_count);
		     part++) {
			alike[part] +=
				((fit->parts_met & constraint->alternatives) >>
				 part) &
				1;
			most = MAX(most, alike[part]);
		}
	}
	return most;
}

/* What the nodes that have room lack between them, or NULL. */
static char *_totals(const struct partition_fit *part_fit)
{
	const struct job_request *request = &part_fit->test.request;
	bool lasting = nodes_too_small(part_fit);
	uint32_t gone = lasting ? ~CAUSES_LASTING : 0;
	const char *when = lasting ? "even when idle" : "now";
	struct partition_room room = partition_fit_room(part_fit, gone);
	uint32_t alike = _most_alike(part_fit, gone);

	if ((request->min_nodes > 1) && (room.nodes < request->min_nodes) &&
	    !lasting)
		return xstrdup_printf("it needs %u nodes, and %u %s free",
				      request->min_nodes, room.nodes,
				      (room.nodes == 1) ? "is" : "are");
	if (!room.nodes)
		return NULL;
	if (room.nodes < request->min_nodes)
		return xstrdup_printf(
			"it needs %u nodes, and only %u can take it %s",
			request->min_nodes, room.nodes, when);
	if (part_fit->constraint.alternatives && (alike < request->min_nodes))
		return xstrdup_printf(
			"its constraint %s wants %u nodes of one type, and no type has more than %u %s",
			request->job->features, request->min_nodes, alike,
			lasting ? "that can take it" : "free");
	if (room.tasks < request->tasks)
		return xstrdup_printf(
			"it has %u tasks, and the nodes have room for %" PRIu64
			" %s",
			request->tasks, room.tasks, when);
	if (room.gpus < request->sizing.gpus_per_job)
		return xstrdup_printf(
			"it needs %" PRIu64
			" GPUs, and the nodes have room for %" PRIu64 " %s",
			request->sizing.gpus_per_job, room.gpus, when);
	return NULL;
}

/* The node's list of jobs does not show who has which socket, so name them. */
static void _add_socket_holders(char **words, const struct fit_test *test,
				const struct node_fit *fit)
{
	struct job_names holders = { 0 };
	time_t first_end = 0;

	for_each_occupant(occupant, test->node_jobs, fit->index) {
		job_names_add(&holders, occupant->job);
		if (!first_end || (occupant->job->end_time < first_end))
			first_end = occupant->job->end_time;
	}
	if (!holders.count)
		return;
	xstrcat(*words, ". The cores are held by ");
	job_names_write(words, &holders);
	xstrfmtcat(*words, ", until %s at the first time limit",
		   text_moment(first_end).text);
}

/* For a job with more tasks than all its nodes have CPUs for; else NULL. */
static char *_too_many_tasks(const struct partition_fit *part_fit)
{
	const struct job_request *request = &part_fit->test.request;
	uint64_t slots = 0;

	for (uint32_t i = 0; i < part_fit->count; i++)
		if (cause_first(part_fit->nodes[i].causes) > CAUSE_FEATURES)
			slots += job_request_task_slots(
				request, &part_fit->nodes[i].share);
	if ((part_fit->cause != CAUSE_CPUS_TOO_FEW) || !slots ||
	    (request->max_nodes == 1) || (slots >= request->tasks))
		return NULL;
	return xstrdup_printf(
		"it has %u tasks, and all its nodes together have the CPUs for %" PRIu64,
		request->tasks, slots);
}

static char *_too_small(const struct partition_fit *part_fit)
{
	const struct job_request *request = &part_fit->test.request;
	const struct node_fit *fit = _nearest(part_fit);
	char *words = _too_many_tasks(part_fit), *node = NULL;

	if (!words) {
		words = _totals(part_fit);
		node = fit ? _one_node(fit, part_fit->cause) : NULL;
	}
	if (node)
		xstrfmtcat(words, "%s%s", words ? "; " : "", node);
	xfree(node);
	if (!words && part_fit->constraint.part_count)
		return xstrdup_printf(
			"too few nodes that can take it meet the constraint \"%s\". Change the constraint",
			request->job->features);
	if (!words)
		return xstrdup(
			"savail cannot tell which part of the request is too large");
	if ((part_fit->cause != CAUSE_MEMORY_TOO_SMALL) &&
	    request->has_added_cpus)
		xstrfmtcat(
			words,
			"; MaxMemPerCPU adds CPUs for its memory, one for each %" PRIu64
			" MB",
			request->sizing.max_mb_per_cpu);
	xstrcat(words, ". Ask for less, or choose another partition");
	return words;
}

static char *_allocated(const struct partition_fit *part_fit)
{
	const struct node_fit *fit = _nearest(part_fit);
	char *words;

	if (fit && (part_fit->cause == CAUSE_MEMORY_ALLOCATED) &&
	    !fit->memory.needed)
		return xstrdup(
			"under DefMemPerCPU=0 it needs a node where no job holds any. It can start sooner with --mem");
	if (fit && (part_fit->test.request.min_nodes == 1) &&
	    (!partition_fit_room(part_fit, 0).nodes || fit->by_socket))
		words = _one_node(fit, part_fit->cause);
	else if (!(words = _totals(part_fit)))
		words = fit ? _one_node(fit, part_fit->cause) :
			      xstrdup("its nodes have too little left between them");
	if (fit && fit->by_socket)
		_add_socket_holders(&words, &part_fit->test, fit);
	xstrcat(words,
		". It can start when other jobs end, or sooner with a smaller request");
	return words;
}

static char *_exclusive(const struct partition_fit *part_fit)
{
	const struct node_fit *fit = _nearest(part_fit);
	char *words, *id;

	for (uint32_t i = 0; i < part_fit->count; i++) {
		const struct node_fit *other = &part_fit->nodes[i];

		if (!other->by_oversubscribe || (other->causes & ~CAUSES_BUSY))
			continue;
		id = job_id_format(other->by_oversubscribe);
		words = xstrdup_printf(
			"only one of it and job %s may oversubscribe, and Slurm keeps such jobs on separate nodes. It can start when that job leaves %s",
			id, other->node->name);
		xfree(id);
		return words;
	}
	if (!(words = _totals(part_fit)))
		words = fit ? xstrdup_printf("%s is in use, and %s",
					     fit->node->name, fit->clash) :
			      xstrdup("its nodes are in use");
	xstrcat(words, ". It can start when other jobs end");
	return words;
}

static char *_lost(const struct partition_fit *part_fit)
{
	const struct node_fit *fit = _nearest(part_fit);
	uint64_t lost_mb = 0;
	char *words;

	for (uint32_t i = 0; i < part_fit->count; i++)
		if (!(part_fit->nodes[i].causes & CAUSES_LASTING))
			lost_mb =
				avail_add(lost_mb, part_fit->nodes[i].lost_mb);
	if (fit && fit->memory.usable)
		words = xstrdup_printf("it needs %" PRIu64
				       " MB on %s, which has lost %" PRIu64
				       " MB and has %" PRIu64 " MB left",
				       fit->memory.needed, fit->node->name,
				       fit->lost_mb, fit->memory.usable);
	else if (fit)
		words = xstrdup_printf("%s has lost all of its memory",
				       fit->node->name);
	else
		words = xstrdup_printf(
			"its nodes have lost %" PRIu64
			" MB, and have too little left between them",
			lost_mb);
	xstrcat(words,
		". It starts by itself when the memory is back; \"savail probe\" on the node says where it went");
	return words;
}

static char *_max_cpus(const struct partition_fit *part_fit,
		       const struct node_fit *fit)
{
	const struct job_request *request = &part_fit->test.request;
	uint32_t spec = node_fit_spec_cpus_in_limit(request, fit->node);
	bool whole = request->sizing.whole_node;
	char *words = xstrdup_printf(
		"it needs %" PRIu64
		" CPUs on a node%s, and its partition has MaxCPUsPerNode=%u",
		fit->cpus.needed, whole ? ", as it takes nodes whole" : "",
		fit->partition->max_cpus_per_node);

	if (spec)
		xstrfmtcat(words, ", less %u specialized on %s", spec,
			   fit->node->name);
	xstrcat(words, whole ? ". Share the node, or choose another partition" :
			       ". Ask for fewer");
	return words;
}

char *nodes_describe(const struct partition_fit *part_fit)
{
	const job_info_t *job = part_fit->test.request.job;
	const struct node_fit *fit = _nearest(part_fit);
	char *words;

	if (fit && (part_fit->cause == CAUSE_DISK_TOO_SMALL))
		return xstrdup_printf(
			"it needs %u MB of temporary disk on %s, which has %u. Lower --tmp",
			job->pn_min_tmp_disk, fit->node->name,
			fit->node->tmp_disk);
	if (fit && (part_fit->cause == CAUSE_LIMIT))
		return _max_cpus(part_fit, fit);

	switch (part_fit->cause) {
	case CAUSE_EXCLUDED:
		words = _totals(part_fit);
		xstrfmtcat(
			words,
			"%s--exclude or --nodelist leaves too few nodes. Change those",
			words ? "; " : "");
		return words;
	case CAUSE_FEATURES:
		words = _totals(part_fit);
		xstrfmtcat(
			words,
			"%stoo few nodes meet the constraint \"%s\". Change the constraint",
			words ? "; " : "", job->features);
		return words;
	case CAUSE_RESERVATION:
		return xstrdup(
			part_fit->own.confined ?
				"it needs more than its reservation has. Ask for less, or run it outside the reservation" :
				"a reservation keeps it off its nodes. It can start after that, or, if that has yet to begin, with a time limit that ends before it");
	case CAUSE_NODE_STATE:
		return xstrdup(
			"it needs nodes that take no jobs now. It can start when they are back in service");
	case CAUSE_MEMORY_LOST:
		return _lost(part_fit);
	default:
		break;
	}
	if (nodes_too_small(part_fit))
		return _too_small(part_fit);
	words = (part_fit->cause == CAUSE_EXCLUSIVE) ? _exclusive(part_fit) :
						       _allocated(part_fit);
	victims_add_obstacles(&words, part_fit);
	return words;
}

char *nodes_describe_grouping(const job_info_t *job, struct grouping grouping)
{
	const char *have = (grouping.most == 1) ? "has" : "have";

	switch (grouping.fault) {
	case GROUPING_NO_COMMON_SWITCH:
		return xstrdup_printf(
			"it needs nodes that one switch connects, and no switch has more than %u with room. It can start when more are free and in service",
			grouping.most);
	case GROUPING_TOO_MANY_SWITCHES:
		return xstrdup_printf(
			"it wants nodes on %u leaf switch%s, where at most %u %s room. It can start without --switches, which lapses after %u seconds",
			job->req_switch, (job->req_switch > 1) ? "es" : "",
			grouping.most, have, job->wait4switch);
	case GROUPING_NOT_CONTIGUOUS:
		return xstrdup_printf(
			"it needs consecutive nodes, and at most %u in a row %s room. It can start without --contiguous, or when more are free and in service",
			grouping.most, have);
	default:
		return NULL;
	}
}
