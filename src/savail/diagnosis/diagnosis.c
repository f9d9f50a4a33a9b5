/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What stands in the way of a request. diagnose() weighs it in each partition,
 * and keeps the best. There the first of these that holds is the cause:
 *
 * 1. What no waiting cures: an access list, a limit, too few licenses, or nodes
 *    that are too small.
 * 2. The partition is not up.
 * 3. Other jobs have used up a limit, or the licenses.
 * 4. The nodes that have room do not go together.
 * 5. The nodes have no room now.
 */

#include "diagnosis/diagnosis.h"

#include "diagnosis/nodes.h"
#include "diagnosis/victims.h"

/* How near a job is to starting in a partition, from the worst to the best. */
enum standing {
	BARRED,
	TOO_SMALL,
	NOT_UP,
	OVER_LIMIT,
	OPEN
};

static bool _is_up(const struct diagnosis *found)
{
	return found->request.partition->state_up & PARTITION_SCHED;
}

static enum standing _standing(const struct diagnosis *found)
{
	if (found->access.bar || found->limits.never)
		return BARRED;
	if (nodes_too_small(&found->part_fit))
		return TOO_SMALL;
	if (!_is_up(found))
		return NOT_UP;
	return found->limits.over_now ? OVER_LIMIT : OPEN;
}

/* The later its cause, the nearer the nodes are to having room. */
static uint32_t _rank(const struct diagnosis *found, const char *preferred)
{
	enum cause cause = found->part_fit.cause;
	bool is_preferred = !xstrcmp(found->request.partition->name, preferred);

	return ((uint32_t) _standing(found) << 9) |
	       ((uint32_t) is_preferred << 8) |
	       ((cause == CAUSE_UNKNOWN) ? 0 : (cause + 1));
}

static bool _is_shut(const struct diagnosis *found)
{
	return (_standing(found) == BARRED) || !_is_up(found);
}

static struct diagnosis _weigh(const struct cluster_state *cluster,
			       const struct job_request *request)
{
	static const reserve_info_msg_t *reservations;
	static struct node_jobs node_jobs;
	struct limits limits = limits_check(cluster, request);
	struct job_request allowed = *request;

	if (!reservations) {
		reservations = reservations_load();
		node_jobs = node_jobs_index(cluster);
	}
	/* The scheduler looks for no more nodes than the limits allow. */
	if (!limits.never && (limits.most_nodes >= allowed.min_nodes)) {
		allowed.max_nodes = MIN(allowed.max_nodes, limits.most_nodes);
		allowed.max_nodes_at_most =
			MIN(allowed.max_nodes_at_most, limits.most_nodes);
	}
	return (struct diagnosis){
		.request = *request,
		.part_fit = partition_fit_make(cluster, &node_jobs,
					       reservations, &allowed),
		.limits = limits,
		.access = access_check(cluster->config, request),
		.licenses = licenses_lacking(request->job),
	};
}

static void _blame(struct diagnosis *found, enum cause cause, char *reason)
{
	found->cause = cause;
	found->reason = reason;
}

static void _blame_limit(struct diagnosis *found)
{
	found->limit = found->limits.exceeded;
	while (found->never && !(found->limit->certain && found->limit->never))
		found->limit++;
	_blame(found, CAUSE_LIMIT, limit_explain(&found->limits, found->limit));
}

static void _blame_licenses(struct diagnosis *found)
{
	_blame(found, CAUSE_LICENSES,
	       licenses_describe(&found->licenses,
				 found->part_fit.test.cluster->jobs));
}

/* Step 1 */
static bool _find_lasting_cause(struct diagnosis *found)
{
	const struct partition_fit *part_fit = &found->part_fit;

	found->never = true;
	if (found->access.bar) {
		_blame(found, CAUSE_PARTITION, found->access.bar);
	} else if (found->limits.never) {
		_blame_limit(found);
	} else if (found->licenses.needed > found->licenses.total) {
		_blame_licenses(found);
	} else if (!nodes_too_small(part_fit)) {
		found->never = false;
	} else if (cluster_hidden_nodes(part_fit->test.cluster,
					found->request.partition)) {
		found->never = false;
		_blame(found, CAUSE_UNKNOWN,
		       xstrdup("it needs nodes that Slurm does not show, so savail cannot tell what it waits for"));
	} else {
		_blame(found, part_fit->cause, nodes_describe(part_fit));
	}
	return found->reason;
}

/* Steps 4 and 5 */
static void _blame_nodes(struct diagnosis *found)
{
	const struct partition_fit *part_fit = &found->part_fit;
	char *grouping;

	found->order = order_find(part_fit);
	if ((grouping = nodes_describe_grouping(found->request.job,
						found->order.grouping)))
		_blame(found, CAUSE_TOPOLOGY, grouping);
	else if (part_fit->cause == CAUSE_AVAILABLE)
		found->cause = CAUSE_AVAILABLE;
	else if (part_fit->cause == CAUSE_PREEMPTION)
		_blame(found, CAUSE_PREEMPTION,
		       victims_describe(part_fit, &found->victims_until));
	else
		_blame(found, part_fit->cause, nodes_describe(part_fit));
}

static void _find_cause(struct diagnosis *found)
{
	if (_find_lasting_cause(found))
		return;
	if (!_is_up(found))
		_blame(found, CAUSE_PARTITION,
		       xstrdup_printf(
			       "partition %s is not up. It can start when an administrator sets it up",
			       found->request.partition->name));
	else if (found->limits.over_now)
		_blame_limit(found);
	else if (found->licenses.name)
		_blame_licenses(found);
	else
		_blame_nodes(found);
}

/* Add the nodes of other that into does not have. */
static void _merge(struct partition_fit *into,
		   const struct partition_fit *other)
{
	uint32_t node_count = into->test.cluster->nodes->record_count;
	bool *listed = xcalloc(node_count + 1, sizeof(*listed));

	for (uint32_t i = 0; i < into->count; i++)
		listed[into->nodes[i].index] = true;
	for (uint32_t i = 0; i < other->count; i++)
		if (!listed[other->nodes[i].index])
			into->nodes[into->count++] = other->nodes[i];
	xfree(listed);
}

struct diagnosis diagnose(const struct cluster_state *cluster,
			  const struct job_request *requests, size_t count,
			  const char *preferred)
{
	struct diagnosis *all = xcalloc(count, sizeof(*all)), *best = all,
			 found;

	for (size_t i = 0; i < count; i++) {
		all[i] = _weigh(cluster, &requests[i]);
		if (_rank(&all[i], preferred) > _rank(best, preferred))
			best = &all[i];
	}
	found = *best;
	_find_cause(&found);

	for (struct diagnosis *other = all; other < (all + count); other++) {
		if (other == best)
			continue;
		if (_is_shut(other) == _is_shut(best))
			_merge(&found.part_fit, &other->part_fit);
		xfree(other->part_fit.nodes);
		limits_free(&other->limits);
	}
	xfree(all);
	return found;
}
