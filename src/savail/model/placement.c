/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a pending job would run on an idle cluster, and what it would hold. */

#include "model/placement.h"

#include <stdlib.h>

#include "avail_math.h"
#include "model/node_fit.h"
#include "model/node_types.h"
#include "model/partition_bar.h"

struct candidate {
	const node_info_t *node;
	struct avail_share share;
	struct portion room; /* no tasks if the job cannot run there */
};

struct search {
	struct fit_test test;
	const struct node_types *node_types;
	struct portion most; /* that a node yet to be chosen may take */
	uint64_t least_room_mb; /* of a node that is to be chosen */
	struct portion left; /* that the chosen nodes have no room for */
	struct candidate last; /* to be judged */
	struct candidate *chosen;
	uint32_t count;
};

static struct candidate _judge(struct search *search, const node_info_t *node)
{
	struct candidate *last = &search->last;

	if (!last->node || !node_types_alike(last->node, node)) {
		struct node_fit fit = { .node = node };

		node_fit_judge(&search->test, &fit);
		last->share = fit.share;
		last->room.tasks =
			fit.causes ? 0 : node_fit_tasks(&search->test, &fit, 0);
		last->room.gpus = fit.causes ? 0 : node_fit_gpus(&fit, 0);
	}
	last->node = node;
	return *last;
}

static bool _is_complete(const struct search *search)
{
	return (search->count >= search->test.request.min_nodes) &&
	       !search->left.tasks && !search->left.gpus;
}

static bool _suits(const node_info_t *node, void *arg)
{
	struct search *search = arg;
	const struct job_request *request = &search->test.request;
	struct candidate candidate = _judge(search, node);
	struct portion least = node_fit_least(
		request, search->left,
		avail_sub(request->max_nodes, search->count + 1), search->most);

	return (candidate.room.tasks >= least.tasks) &&
	       (candidate.room.gpus >= least.gpus) &&
	       (candidate.share.room_mb >= search->least_room_mb);
}

static void _choose(struct search *search, const node_info_t *node)
{
	struct candidate next = _judge(search, node);

	search->chosen[search->count++] = next;
	search->left.tasks = avail_sub(search->left.tasks, next.room.tasks);
	search->left.gpus = avail_sub(search->left.gpus, next.room.gpus);
}

static bool _is_among(const int32_t *ranges, ptrdiff_t index)
{
	for (; ranges && (ranges[0] >= 0); ranges += 2)
		if ((index >= ranges[0]) && (index <= ranges[1]))
			return true;
	return false;
}

static bool _take(const node_info_t *node, void *arg)
{
	struct search *search = arg;
	const job_info_t *job = search->test.request.job;
	ptrdiff_t index = node - search->test.cluster->nodes->node_array;

	if (!_is_among(job->exc_node_inx, index) &&
	    !_is_among(job->req_node_inx, index))
		_choose(search, node);
	return _is_complete(search);
}

static uint32_t _count_named(const job_info_t *job)
{
	uint32_t count = 0;

	for_each_index(index, job->req_node_inx)
		count++;
	return count;
}

/* Returns whether the chosen nodes have room for the whole job. */
static bool _choose_nodes(struct search *search)
{
	const struct job_request *request = &search->test.request;
	/* Later releases choose among more names than nodes. */
	bool optional = _count_named(request->job) > request->max_nodes;

	search->count = 0;
	search->left = node_fit_whole_job(request);
	for_each_index(index, request->job->req_node_inx) {
		const node_info_t *node =
			cluster_node(search->test.cluster, index);

		if (!node || (optional &&
			      (_is_complete(search) || !_suits(node, search))))
			continue;
		if (!_judge(search, node).room.tasks)
			return false;
		_choose(search, node);
	}
	if (!optional && !_is_complete(search) &&
	    (search->count < request->max_nodes))
		node_types_offer(search->node_types, _suits, _take, search);
	return _is_complete(search);
}

static struct portion _largest_room(struct search *search)
{
	struct portion most = { 0 };

	for (uint32_t i = 0; i < search->node_types->count; i++) {
		const struct node_type *type = &search->node_types->types[i];
		struct portion room =
			_judge(search, type->nodes[type->count - 1]).room;

		most.tasks = MAX(most.tasks, room.tasks);
		most.gpus = MAX(most.gpus, room.gpus);
	}
	return most;
}

/* Count on the largest nodes for the rest, or else on an even spread. */
static bool _search(struct search *search)
{
	const struct job_request *request = &search->test.request;
	struct portion all = node_fit_whole_job(request);
	uint64_t nodes = request->max_nodes;

	search->test.least = node_fit_least(request, all, nodes - 1, all);
	if (nodes == 1)
		return _choose_nodes(search);

	search->most = _largest_room(search);
	if (_choose_nodes(search))
		return true;
	search->most.tasks = avail_add(all.tasks, nodes - 1) / nodes;
	search->most.gpus = avail_add(all.gpus, nodes - 1) / nodes;
	return search->count && _choose_nodes(search);
}

/* Among nodes of one weight, cons_tres prefers one that takes all the job. */
static bool _search_one_node_first(struct search *search)
{
	struct job_request *request = &search->test.request;
	uint32_t max_nodes = request->max_nodes, weight;
	bool found = _search(search);

	if (!found || (search->count == 1) || (request->min_nodes > 1) ||
	    _count_named(request->job))
		return found;

	weight = search->chosen[search->count - 1].node->weight;
	request->max_nodes = 1;
	search->last.node = NULL;
	found = _search(search) && (search->chosen[0].node->weight <= weight);
	request->max_nodes = max_nodes;
	search->last.node = NULL;
	return found || _search(search);
}

/* cons_tres fills each node in turn, but leaves a core to each later one. */
static struct portion _part(const struct search *search, uint32_t position,
			    struct portion left, uint64_t later_room)
{
	const struct job_request *request = &search->test.request;
	const struct candidate *chosen = &search->chosen[position];
	struct portion each = search->test.least, part;

	each.tasks = job_request_cpus(request, chosen->node, each.tasks, 0) /
		     request->sizing.cpus_per_task;
	part = node_fit_least(request, left, search->count - position - 1,
			      each);
	part.tasks = avail_max(part.tasks, avail_sub(left.tasks, later_room));
	part.tasks = MIN(part.tasks, chosen->room.tasks);
	part.gpus = MIN(part.gpus, chosen->room.gpus);
	return part;
}

static int _by_node(const void *x, const void *y)
{
	const struct candidate *a = x, *b = y;

	return (a->node > b->node) - (a->node < b->node);
}

/* Deal in the order of choice, and list the result in node order. */
static void _deal(const struct search *search, struct job_memory *sized)
{
	const struct job_request *request = &search->test.request;
	struct portion left = node_fit_whole_job(request);
	uint64_t later_room = 0;

	sized->count = search->count;
	sized->nodes = xcalloc(sized->count, sizeof(node_info_t *));
	sized->shares = xcalloc(sized->count, sizeof(*sized->shares));
	for (uint32_t i = 0; i < sized->count; i++)
		later_room += search->chosen[i].room.tasks;
	for (uint32_t i = 0; i < sized->count; i++) {
		struct candidate *chosen = &search->chosen[i];
		struct portion part;

		later_room -= chosen->room.tasks;
		part = _part(search, i, left, later_room);
		left.tasks = avail_sub(left.tasks, part.tasks);
		left.gpus = avail_sub(left.gpus, part.gpus);
		chosen->share.cpus = node_fit_cpus(request, chosen->node,
						   &chosen->share, part);
	}
	qsort(search->chosen, search->count, sizeof(*search->chosen), _by_node);
	for (uint32_t i = 0; i < sized->count; i++) {
		sized->nodes[i] = search->chosen[i].node;
		sized->shares[i] = search->chosen[i].share;
	}
}

bool placement_over_max_mem(const struct job_request *request)
{
	const struct avail_request *sizing = &request->sizing;

	return (sizing->unit == AVAIL_PER_NODE) && sizing->max_mb_per_node &&
	       (sizing->mb > sizing->max_mb_per_node);
}

static struct job_memory _place(const struct cluster_state *cluster,
				const struct job_request *request,
				enum avail_policy policy,
				uint64_t least_room_mb)
{
	struct search search = {
		.least_room_mb = least_room_mb,
		.test = { cluster,
			  .request = job_request_under(request, policy) },
		.node_types = node_types_get(cluster, request->partition,
					     request->job->features),
	};
	struct job_memory sized = { 0 };

	if (placement_over_max_mem(request))
		return sized;
	search.chosen = xcalloc(
		MIN(request->max_nodes, cluster->nodes->record_count) + 1,
		sizeof(*search.chosen));
	if (_search_one_node_first(&search))
		_deal(&search, &sized);
	job_memory_fill(&sized, &search.test.request);
	xfree(search.chosen);
	return sized;
}

bool placement_waits_for_another(const struct cluster_state *cluster,
				 const struct job_request *request)
{
	const char *names = request->job->partition;
	const partition_info_t *partition;

	while ((partition = cluster_next_partition(cluster, &names))) {
		struct job_request other;
		struct job_memory sized;

		if (partition == request->partition)
			continue;
		other = job_request_read(cluster, request->job, partition);
		if (partition_bar(cluster, &other) != WAIT_NO_REASON)
			continue;
		sized = _place(cluster, &other, AVAIL_POLICY_CONS_TRES, 0);
		job_memory_free(&sized);
		if (sized.fits)
			return true;
	}
	return false;
}

/*
 * As the plugin does, prefer as many nodes with room for all of the rounding.
 */
static struct job_memory _place_rounded(const struct cluster_state *cluster,
					const struct job_request *request,
					enum avail_policy policy)
{
	struct job_memory sized = _place(cluster, request, policy, 0), moved;
	uint64_t room_mb = avail_room_wanted(sized.shares, sized.count);

	if (!sized.fits || !room_mb)
		return sized;
	moved = _place(cluster, request, policy, room_mb);
	if (moved.fits && (moved.count == sized.count) &&
	    !avail_room_wanted(moved.shares, moved.count)) {
		job_memory_free(&sized);
		return moved;
	}
	job_memory_free(&moved);
	return sized;
}

struct job_memory placement_find(const struct cluster_state *cluster,
				 const struct job_request *request,
				 enum avail_policy policy)
{
	struct job_request under = job_request_under(request, policy);

	if (avail_defers_to_cons_tres(&under.sizing)) {
		struct job_memory sized =
			_place(cluster, request, AVAIL_POLICY_CONS_TRES, 0);

		/* The nodes are cons_tres's, but the rule is the policy's. */
		if (sized.fits)
			job_memory_fill(&sized, &under);
		if (sized.fits || placement_waits_for_another(cluster, request))
			return sized;
		job_memory_free(&sized);
	}
	return _place_rounded(cluster, request, policy);
}
