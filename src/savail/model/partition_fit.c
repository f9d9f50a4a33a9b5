/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A pending job set against all the nodes of a partition. */

#include "model/partition_fit.h"

#include <stdlib.h>

#include "avail_math.h"
#include "model/placement.h"

#define ANY_PART UINT32_MAX
#define CAUSES_PASSING (CAUSE_BIT(CAUSE_AVAILABLE) - 1 - CAUSES_LASTING)
#define CAUSES_UNWANTED (CAUSE_BIT(CAUSE_EXCLUDED) | CAUSE_BIT(CAUSE_FEATURES))

static int _descending(const void *x, const void *y)
{
	uint64_t a = *(const uint64_t *) x, b = *(const uint64_t *) y;

	return (a < b) - (a > b);
}

static uint64_t _sum_of_largest(uint64_t *values, uint32_t count, uint32_t most)
{
	uint64_t sum = 0;

	if (count > most)
		qsort(values, count, sizeof(*values), _descending);
	for (uint32_t i = 0; i < MIN(count, most); i++)
		sum = avail_add(sum, values[i]);
	return sum;
}

struct partition_room partition_fit_room(const struct partition_fit *part_fit,
					 uint32_t gone)
{
	uint32_t most = part_fit->test.request.max_nodes;
	uint64_t *tasks = xcalloc(part_fit->count + 1, sizeof(*tasks));
	uint64_t *gpus = xcalloc(part_fit->count + 1, sizeof(*gpus));
	struct partition_room room = { 0 };

	for (uint32_t i = 0; i < part_fit->count; i++) {
		const struct node_fit *fit = &part_fit->nodes[i];

		if (fit->causes & ~gone)
			continue;
		tasks[room.nodes] = node_fit_tasks(&part_fit->test, fit, gone);
		gpus[room.nodes++] = node_fit_gpus(fit, gone);
	}
	room.tasks = _sum_of_largest(tasks, room.nodes, most);
	room.gpus = _sum_of_largest(gpus, room.nodes, most);
	xfree(tasks);
	xfree(gpus);
	return room;
}

/* Using only the nodes that meet one of these parts of the constraint. */
static bool _fits_within(const struct partition_fit *part_fit, uint32_t gone,
			 uint32_t parts, const struct node_fit *const *nodes,
			 uint32_t count)
{
	const struct job_request *request = &part_fit->test.request;
	const struct constraint *constraint = &part_fit->constraint;
	uint64_t *tasks = xcalloc(count + 1, sizeof(*tasks));
	uint64_t *gpus = xcalloc(count + 1, sizeof(*gpus));
	uint32_t open = 0, required = 0, meeting[CONSTRAINT_MAX_PARTS] = { 0 };
	bool fits = true;

	for (uint32_t i = 0; i < count; i++) {
		const struct node_fit *fit =
			nodes ? nodes[i] : &part_fit->nodes[i];

		if ((fit->causes & ~gone) ||
		    ((parts != ANY_PART) && !(fit->parts_met & parts)))
			continue;
		required += fit->required;
		tasks[open] = node_fit_tasks(&part_fit->test, fit, gone);
		gpus[open++] = node_fit_gpus(fit, gone);
		for (uint32_t part = 0; part < constraint->part_count; part++)
			meeting[part] += (fit->parts_met >> part) & 1;
	}

	for (uint32_t part = 0; part < constraint->part_count; part++)
		fits &= (meeting[part] >= constraint->nodes_for[part]);
	fits = fits && (required == part_fit->required) &&
	       (open >= request->min_nodes) &&
	       (_sum_of_largest(tasks, open, request->max_nodes) >=
		request->tasks) &&
	       (_sum_of_largest(gpus, open, request->max_nodes) >=
		request->sizing.gpus_per_job);
	xfree(tasks);
	xfree(gpus);
	return fits;
}

bool partition_fit_among(const struct partition_fit *part_fit, uint32_t gone,
			 const struct node_fit *const *nodes, uint32_t count)
{
	uint32_t alternatives = part_fit->constraint.alternatives;

	if (!alternatives)
		return _fits_within(part_fit, gone, ANY_PART, nodes, count);
	for (uint32_t part = 1; part; part <<= 1)
		if ((alternatives & part) &&
		    _fits_within(part_fit, gone, part, nodes, count))
			return true;
	return false;
}

static bool _fits(const struct partition_fit *part_fit, uint32_t gone)
{
	return partition_fit_among(part_fit, gone, NULL, part_fit->count);
}

/* Which of these is the first cause on the most nodes that could serve. */
static enum cause _commonest(const struct partition_fit *part_fit,
			     uint32_t among, uint32_t unless, enum cause none)
{
	uint32_t nodes[CAUSE_AVAILABLE + 1] = { 0 }, most = 0;
	enum cause commonest = none;

	for (uint32_t i = 0; i < part_fit->count; i++)
		if (!(part_fit->nodes[i].causes & unless))
			nodes[cause_first(part_fit->nodes[i].causes & among)]++;
	for (enum cause cause = 0; cause < CAUSE_AVAILABLE; cause++) {
		if (nodes[cause] > most) {
			most = nodes[cause];
			commonest = cause;
		}
	}
	return commonest;
}

/* A GPU job is told what the GPU nodes lack, however few those are. */
static enum cause _lasting_cause(const struct partition_fit *part_fit)
{
	enum cause cause =
		_commonest(part_fit, CAUSES_UNWANTED, 0, CAUSE_UNKNOWN);

	cause = _commonest(part_fit, CAUSES_LASTING, CAUSES_UNWANTED, cause);
	return _commonest(part_fit, CAUSES_LASTING,
			  CAUSES_UNWANTED | CAUSE_BIT(CAUSE_GPUS_TOO_FEW) |
				  CAUSE_BIT(CAUSE_GRES_TOO_FEW),
			  cause);
}

/* Other jobs end by themselves, so blame them if that would be enough. */
static enum cause _find_cause(const struct partition_fit *part_fit)
{
	if (_fits(part_fit, 0))
		return CAUSE_AVAILABLE;
	for (enum cause cause = CAUSE_PREEMPTION; cause >= CAUSE_EXCLUSIVE;
	     cause--)
		if (_fits(part_fit, CAUSE_BIT(cause)))
			return cause;
	if (_fits(part_fit, CAUSES_BUSY))
		return _commonest(part_fit, CAUSES_BUSY, ~CAUSES_BUSY,
				  CAUSE_CPUS_ALLOCATED);
	if (_fits(part_fit, CAUSES_BUSY | CAUSE_BIT(CAUSE_MEMORY_LOST)))
		return CAUSE_MEMORY_LOST;
	/* The nodes outside its own reservation will never open to it. */
	if (part_fit->own.confined &&
	    _fits(part_fit, CAUSES_BUSY | CAUSE_BIT(CAUSE_NODE_STATE)))
		return CAUSE_NODE_STATE;
	if (_fits(part_fit, CAUSES_PASSING & ~CAUSE_BIT(CAUSE_NODE_STATE)))
		return CAUSE_RESERVATION;
	if (_fits(part_fit, CAUSES_PASSING))
		return CAUSE_NODE_STATE;
	return _lasting_cause(part_fit);
}

/* List the partition's nodes, and mark those that the job does not want. */
static void _list_nodes(struct partition_fit *part_fit,
			const struct reserved *reserved)
{
	const struct cluster_state *cluster = part_fit->test.cluster;
	const struct job_request *request = &part_fit->test.request;
	uint32_t node_count = cluster->nodes->record_count, required = 0;
	struct node_fit *nodes = part_fit->nodes;

	memset(nodes, 0, node_count * sizeof(*nodes));
	for_each_index(index, request->job->exc_node_inx)
		if (index < node_count)
			nodes[index].causes = CAUSE_BIT(CAUSE_EXCLUDED);
	for_each_index(index, request->job->req_node_inx) {
		if (index < node_count)
			nodes[index].required = true;
		required++;
	}

	part_fit->count = part_fit->required = 0;
	for_each_index(index, request->partition->node_inx) {
		struct constraint constraint;
		struct node_fit fit;

		if (!cluster_node(cluster, index))
			continue;
		fit = nodes[index];
		fit.node = cluster_node(cluster, index);
		fit.index = index;
		fit.reserved = reserved[index];

		constraint = constraint_test(request->job->features,
					     fit.node->features);
		fit.parts_met = constraint.parts_met;
		if (!constraint.allowed)
			fit.causes |= CAUSE_BIT(CAUSE_FEATURES);
		/* Later releases choose among more names than nodes. */
		if (!fit.required && (required >= request->max_nodes))
			fit.causes |= CAUSE_BIT(CAUSE_EXCLUDED);
		fit.required &= (required <= request->max_nodes);
		part_fit->required += fit.required;
		nodes[part_fit->count++] = fit;
	}
}

/* What is left for one node if each of the others takes all that it could. */
static struct portion _least_portion(const struct partition_fit *part_fit)
{
	const struct job_request *request = &part_fit->test.request;
	struct portion most = { 0 };
	uint32_t wanted = 0;

	for (uint32_t i = 0; i < part_fit->count; i++) {
		struct avail_share share;

		if (part_fit->nodes[i].causes)
			continue;
		share = job_request_share(request, part_fit->nodes[i].node);
		most.tasks = avail_max(most.tasks,
				       job_request_task_slots(request, &share));
		most.gpus = avail_max(most.gpus, share.gpus);
		wanted++;
	}
	return node_fit_least(request, node_fit_whole_job(request),
			      avail_sub(MIN(request->max_nodes, wanted), 1),
			      most);
}

/* Returns whether the job could ever run here. */
static bool _try(struct partition_fit *part_fit, struct job_request request,
		 const struct reserved *reserved)
{
	part_fit->test.request = request;
	_list_nodes(part_fit, reserved);
	part_fit->test.least = _least_portion(part_fit);
	for (uint32_t i = 0; i < part_fit->count; i++)
		node_fit_judge(&part_fit->test, &part_fit->nodes[i]);
	return _fits(part_fit, CAUSES_PASSING);
}

static bool _try_policy(struct partition_fit *part_fit,
			const struct job_request *asked,
			enum avail_policy policy,
			const struct reserved *reserved)
{
	struct job_request request = job_request_under(asked, policy),
			   wider = request;

	if (_try(part_fit, request, reserved))
		return true;
	/* Slurm accepted the job, so its maximum may have been a guess. */
	wider.max_nodes = request.max_nodes_at_most;
	if (wider.max_nodes == request.max_nodes)
		return false;
	return _try(part_fit, wider, reserved) ||
	       _try(part_fit, request, reserved);
}

/*
 * A job that takes whatever a node has waits for healthy nodes, if any serve.
 */
static void _keep_to_healthy_nodes(struct partition_fit *part_fit)
{
	uint32_t *causes = xcalloc(part_fit->count + 1, sizeof(*causes));

	for (uint32_t i = 0; i < part_fit->count; i++) {
		struct node_fit *fit = &part_fit->nodes[i];

		causes[i] = fit->causes;
		if (fit->lost_mb && !(fit->causes & CAUSES_LASTING))
			fit->causes |= CAUSE_BIT(CAUSE_MEMORY_LOST);
	}
	if (!_fits(part_fit, CAUSES_BUSY))
		for (uint32_t i = 0; i < part_fit->count; i++)
			part_fit->nodes[i].causes = causes[i];
	xfree(causes);
}

struct partition_fit partition_fit_make(const struct cluster_state *cluster,
					const struct node_jobs *node_jobs,
					const reserve_info_msg_t *reservations,
					const struct job_request *request)
{
	struct reserved *reserved =
		reservations_by_node(cluster, reservations, request);
	struct job_request in_force =
		job_request_under(request, request->in_force);
	struct partition_fit part_fit = {
		.test = { .cluster = cluster, .node_jobs = node_jobs },
		.constraint = constraint_test(request->job->features, NULL),
		.own = reservations_own(reservations, request->job),
		.nodes = xcalloc(cluster->nodes->record_count + 1,
				 sizeof(struct node_fit)),
	};

	if (!avail_defers_to_cons_tres(&in_force.sizing) ||
	    (!_try_policy(&part_fit, request, AVAIL_POLICY_CONS_TRES,
			  reserved) &&
	     !placement_waits_for_another(cluster, request)))
		_try_policy(&part_fit, request, request->in_force, reserved);
	if (avail_rule(&in_force.sizing) == AVAIL_RULE_NODE)
		_keep_to_healthy_nodes(&part_fit);
	part_fit.cause = _find_cause(&part_fit);
	xfree(reserved);
	return part_fit;
}
