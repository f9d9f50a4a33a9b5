/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What keeps a job from nodes that have room: their grouping, or the queue. */

#include "diagnosis/order.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "model/preemption.h"

#define SECONDS_PER_MINUTE 60
#define DEFAULT_BF_INTERVAL 30
#define DEFAULT_BF_RESOLUTION 60

struct search {
	const struct partition_fit *part_fit;
	const struct cluster_state *cluster;
	struct node_names names;
	struct topology topology;
	uint32_t gone;
	const struct node_fit **open; /* as for grouping_test() */
};

/* A job, in one of its partitions. */
struct entry {
	const job_info_t *job;
	const partition_info_t *partition;
};

static long _parameter(const slurm_conf_t *config, const char *key,
		       long otherwise)
{
	const char *token = xstrcasestr(config->sched_params, key);

	return token ? strtol(token + strlen(key), NULL, 10) : otherwise;
}

static long _bf_interval(const slurm_conf_t *config)
{
	return _parameter(config, "bf_interval=", DEFAULT_BF_INTERVAL);
}

/* In the partition of its highest tier; that is NULL if all are hidden. */
static struct entry _entry(const struct cluster_state *cluster,
			   const job_info_t *job)
{
	struct entry entry = { .job = job };
	const char *names = job->partition;
	const partition_info_t *next;

	while ((next = cluster_next_partition(cluster, &names)))
		if (!entry.partition ||
		    (next->priority_tier > entry.partition->priority_tier))
			entry.partition = next;
	return entry;
}

static bool _preempts(const struct cluster_state *cluster, struct entry a,
		      struct entry b)
{
	struct job_request request = { .job = a.job, .partition = a.partition };
	struct occupant occupant = { .job = b.job, .partition = b.partition };

	return preemption_of(cluster, &request, &occupant) !=
	       AVAIL_PREEMPT_NONE;
}

/* Why a goes before b, if it does. */
static enum precedence _precedence(const struct cluster_state *cluster,
				   struct entry a, struct entry b)
{
	int tiers = a.partition->priority_tier - b.partition->priority_tier;

	if (_preempts(cluster, a, b))
		return (tiers > 0) ? PRECEDENCE_TIER : PRECEDENCE_PREEMPTS;
	if (_preempts(cluster, b, a))
		return PRECEDENCE_NONE;
	if (!a.job->resv_name != !b.job->resv_name)
		return a.job->resv_name ? PRECEDENCE_RESERVATION :
					  PRECEDENCE_NONE;
	if (tiers)
		return (tiers > 0) ? PRECEDENCE_TIER : PRECEDENCE_NONE;
	/* A job has no priority before it is submitted, so it may be last. */
	if (!b.job->job_id)
		return PRECEDENCE_PRIORITY;
	if (a.job->priority != b.job->priority)
		return (a.job->priority > b.job->priority) ?
			       PRECEDENCE_PRIORITY :
			       PRECEDENCE_NONE;
	if (a.job->submit_time != b.job->submit_time)
		return (a.job->submit_time < b.job->submit_time) ?
			       PRECEDENCE_AGE :
			       PRECEDENCE_NONE;
	return (a.job->job_id < b.job->job_id) ? PRECEDENCE_AGE :
						 PRECEDENCE_NONE;
}

static enum precedence _goes_first(const struct search *search,
				   const job_info_t *other)
{
	const struct job_request *request = &search->part_fit->test.request;
	const job_info_t *job = request->job;
	struct entry entry;

	if (!IS_JOB_PENDING(other) || !other->priority || (other == job) ||
	    (job->het_job_id && (other->het_job_id == job->het_job_id)))
		return PRECEDENCE_NONE;
	entry = _entry(search->cluster, other);
	if (!entry.partition)
		return PRECEDENCE_NONE;
	return _precedence(search->cluster, entry,
			   (struct entry){ job, request->partition });
}

/* Backfill keeps a plan's nodes from its start, rounded down. */
static time_t _kept_from(const slurm_conf_t *config, const job_info_t *planned)
{
	long step = _parameter(config, "bf_resolution=", DEFAULT_BF_RESOLUTION);

	return planned->start_time - (planned->start_time % MAX(step, 1));
}

static int _earliest_first(const void *x, const void *y)
{
	const job_info_t *a = *(const job_info_t *const *) x;
	const job_info_t *b = *(const job_info_t *const *) y;

	if (a->start_time != b->start_time)
		return (a->start_time > b->start_time) ? 1 : -1;
	return (a->job_id > b->job_id) - (a->job_id < b->job_id);
}

/* The jobs ahead that are to start before this one would end, NULL-ended. */
static const job_info_t **_list_plans(const struct search *search)
{
	const job_info_msg_t *jobs = search->cluster->jobs;
	const job_info_t **plans =
		xcalloc(jobs->record_count + 1, sizeof(job_info_t *));
	time_t end = reservations_job_end(&search->part_fit->test.request);
	uint32_t count = 0;

	for (uint32_t i = 0; i < jobs->record_count; i++) {
		const job_info_t *other = &jobs->job_array[i];

		if (other->sched_nodes && other->start_time &&
		    (_kept_from(search->cluster->config, other) <= end) &&
		    _goes_first(search, other))
			plans[count++] = other;
	}
	qsort(plans, count, sizeof(job_info_t *), _earliest_first);
	return plans;
}

/* Returns whether any of them was open. */
static bool _close_nodes(struct search *search, const char *ranges)
{
	struct node_indexes nodes = node_names_find(&search->names, ranges);
	bool any = false;

	for (uint32_t i = 0; i < nodes.count; i++) {
		any |= (search->open[nodes.indexes[i]] != NULL);
		search->open[nodes.indexes[i]] = NULL;
	}
	xfree(nodes.indexes);
	return any;
}

static struct grouping _grouping(const struct search *search)
{
	return grouping_test(search->part_fit, &search->topology, search->gone,
			     search->open);
}

/* The first plan in time that leaves the job too little. Closes nodes. */
static const job_info_t *_find_plan(struct search *search)
{
	const job_info_t **plans = _list_plans(search), *found = NULL;

	for (uint32_t i = 0; plans[i] && !found; i++)
		if (_close_nodes(search, plans[i]->sched_nodes) &&
		    (_grouping(search).fault != GROUPING_FITS))
			found = plans[i];
	xfree(plans);
	return found;
}

/* It has to hold at backfill's next pass, and not only at this moment. */
static uint32_t _minutes_before(const slurm_conf_t *config,
				const job_info_t *planned)
{
	time_t left = _kept_from(config, planned) - time(NULL) -
		      _bf_interval(config) - 1;

	return MAX(left, 0) / SECONDS_PER_MINUTE;
}

/* For each partition, whether it has one of the open nodes. xfree() it. */
static bool *_rival_partitions(const struct search *search)
{
	const partition_info_msg_t *all = search->cluster->partitions;
	bool *rival = xcalloc(all->record_count + 1, sizeof(*rival));

	for (uint32_t i = 0; i < all->record_count; i++)
		for_each_index(index, all->partition_array[i].node_inx)
			rival[i] |= cluster_node(search->cluster, index) &&
				    search->open[index];
	return rival;
}

/* The main scheduler gives up a partition's nodes at a job that lacks some. */
static const job_info_t *_find_head(const struct search *search)
{
	const struct cluster_state *cluster = search->cluster;
	bool *rival = _rival_partitions(search);
	struct entry head = { 0 };

	for (uint32_t i = 0; i < cluster->jobs->record_count; i++) {
		const job_info_t *other = &cluster->jobs->job_array[i];
		struct entry entry;

		if ((other->state_reason != WAIT_RESOURCES) ||
		    !_goes_first(search, other))
			continue;
		entry = _entry(cluster, other);
		if (rival[entry.partition -
			  cluster->partitions->partition_array] &&
		    (!head.job || _precedence(cluster, entry, head)))
			head = entry;
	}
	xfree(rival);
	return head.job;
}

static void _find_ahead(struct search *search, struct order *order)
{
	const job_info_t *head = _find_head(search);
	const job_info_t *plan = order->backfills ? _find_plan(search) : NULL;

	order->ahead = plan ? plan : head;
	order->planned = plan;
	if (plan)
		order->minutes = _minutes_before(search->cluster->config, plan);
	if (order->ahead)
		order->precedence = _goes_first(search, order->ahead);
}

/* Open the nodes that would have room, were the causes in gone removed. */
static void _open_nodes(struct search *search, uint32_t gone)
{
	const struct partition_fit *part_fit = search->part_fit;

	search->gone = gone;
	for (uint32_t i = 0; i < part_fit->count; i++) {
		const struct node_fit *fit = &part_fit->nodes[i];

		if (fit->partition == part_fit->test.request.partition)
			search->open[fit->index] =
				(fit->causes & ~gone) ? NULL : fit;
	}
}

static struct search _begin(const struct partition_fit *part_fit)
{
	const struct cluster_state *cluster = part_fit->test.cluster;
	struct search search = {
		.part_fit = part_fit,
		.cluster = cluster,
		.names = node_names_index(cluster->nodes),
		.open = xcalloc(cluster->nodes->record_count + 1,
				sizeof(struct node_fit *)),
	};

	search.topology = topology_load(
		cluster, part_fit->test.request.partition, &search.names);
	return search;
}

static void _end(struct search *search)
{
	topology_free(&search->topology);
	xfree(search->names.sorted);
	xfree(search->open);
}

struct order order_find(const struct partition_fit *part_fit)
{
	const slurm_conf_t *config = part_fit->test.cluster->config;
	struct order order = { 0 };
	struct search search;

	if ((part_fit->cause != CAUSE_PREEMPTION) &&
	    (part_fit->cause != CAUSE_AVAILABLE))
		return order;

	search = _begin(part_fit);
	_open_nodes(&search, (part_fit->cause == CAUSE_PREEMPTION) ?
				     CAUSE_BIT(CAUSE_PREEMPTION) :
				     0);
	order.other_topology = search.topology.other_kind;
	order.backfills = xstrstr(config->schedtype, "backfill") &&
			  (_bf_interval(config) >= 0);
	order.grouping = _grouping(&search);
	if (order.grouping.fault == GROUPING_FITS)
		_find_ahead(&search, &order);
	_end(&search);
	return order;
}

/* Whether a node that could take the job is out of service. */
static bool _has_outage(const struct partition_fit *part_fit)
{
	for (uint32_t i = 0; i < part_fit->count; i++) {
		uint32_t causes = part_fit->nodes[i].causes;

		if ((causes & CAUSE_BIT(CAUSE_NODE_STATE)) &&
		    !(causes & CAUSES_LASTING))
			return true;
	}
	return false;
}

enum outage order_outage(const struct partition_fit *part_fit)
{
	enum outage outage = OUTAGE_NO_MATTER;
	struct grouping all, in_service;
	struct search search;

	if (!_has_outage(part_fit))
		return outage;
	search = _begin(part_fit);
	_open_nodes(&search, ~CAUSES_LASTING);
	all = _grouping(&search);
	_open_nodes(&search, ~(CAUSES_LASTING | CAUSE_BIT(CAUSE_NODE_STATE)));
	in_service = _grouping(&search);

	if (all.fault == GROUPING_FITS) {
		if (in_service.fault != GROUPING_FITS)
			outage = OUTAGE_SPLITS;
		else if (search.topology.other_kind)
			outage = OUTAGE_MAY_SPLIT;
	}
	_end(&search);
	return outage;
}

bool order_is_hidden(const slurm_conf_t *config)
{
	return (config->private_data & PRIVATE_DATA_JOBS) && getuid() &&
	       (getuid() != config->slurm_user_id);
}

bool order_may_have_rival(const struct partition_fit *part_fit)
{
	const struct cluster_state *cluster = part_fit->test.cluster;

	for (uint32_t i = 0; i < cluster->jobs->record_count; i++) {
		const job_info_t *other = &cluster->jobs->job_array[i];

		if (IS_JOB_PENDING(other) && other->priority &&
		    (other != part_fit->test.request.job) &&
		    ((other->state_reason == WAIT_NO_REASON) ||
		     (other->state_reason == WAIT_PRIORITY) ||
		     (other->state_reason == WAIT_RESOURCES) ||
		     other->sched_nodes))
			return true;
	}
	return order_is_hidden(cluster->config);
}
