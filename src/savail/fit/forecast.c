/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The memory that a job would hold under each policy. */

#include "fit/forecast.h"

#include "avail_math.h"
#include "fit/node_types.h"
#include "fit/job_memory.h"

struct search {
	struct job_request request;
	uint32_t max_nodes;
};

static uint64_t _groups(uint64_t items, uint64_t per_group)
{
	return items ? avail_add(avail_div(items - 1, per_group), 1) : 0;
}

/* A job that shares its nodes is given only the CPUs that it needs. */
static struct avail_share _share(const struct job_request *request,
				 const node_info_t *node, uint32_t node_count)
{
	struct avail_share share = job_request_share(request, node);

	if (!request->sizing.whole_node)
		share.cpus = avail_min(
			share.cpus,
			job_request_cpus(request, node,
					 _groups(request->tasks, node_count),
					 request->sizing.gpus_per_node));
	return share;
}

/* How many nodes like this one the job takes, or zero if it does not fit. */
static uint32_t _nodes_needed(const struct search *search,
			      const node_info_t *node)
{
	const struct job_request *request = &search->request;
	const struct avail_request *sizing = &request->sizing;
	struct avail_share share = job_request_share(request, node);
	uint32_t slots = job_request_task_slots(request, &share);
	uint64_t fewest = avail_max(_groups(request->tasks, slots),
				    _groups(sizing->gpus_per_job, share.gpus));

	/* Only to spare avail_nodes_needed() most of its search. */
	if ((sizing->unit == AVAIL_PER_CPU) && !sizing->overcommit)
		fewest = avail_max(
			fewest,
			_groups(request->tasks,
				avail_div(share.room_mb,
					  avail_mul(sizing->mb,
						    sizing->cpus_per_task))));
	fewest = avail_max(fewest, request->min_nodes);
	if ((fewest > search->max_nodes) || (slots < sizing->tasks_per_node) ||
	    (share.gpus < sizing->gpus_per_node) ||
	    (share.cpus < sizing->min_cpus_per_node) ||
	    (avail_least_hold(sizing, &share, search->max_nodes) >
	     share.room_mb))
		return 0;
	return avail_nodes_needed(sizing, &share, fewest, search->max_nodes,
				  AVAIL_MAY_TRIM, NULL);
}

static bool _fits(const node_info_t *node, void *search)
{
	return _nodes_needed(search, node);
}

/* Frees the shares. */
static uint64_t _total(const struct job_request *request,
		       struct avail_share *shares, uint32_t count)
{
	bool fits = avail_size(&request->sizing, shares, count, AVAIL_MAY_TRIM);
	uint64_t mb = 0;

	for (uint32_t i = 0; i < count; i++)
		mb = avail_add(mb, shares[i].hold_mb);
	xfree(shares);
	return fits ? mb : FORECAST_NO_FIT;
}

static uint64_t _on_like_nodes(const struct cluster_state *cluster,
			       const struct job_request *request)
{
	const struct node_types *node_types = node_types_get(
		cluster, request->partition, request->job->features);
	struct search search = { *request,
				 MIN(request->max_nodes,
				     node_types_node_count(node_types)) };
	const node_info_t *node = node_types_choose(node_types, _fits, &search);
	uint32_t count = node ? _nodes_needed(&search, node) : 0;
	struct avail_share *shares;

	if (!count)
		return FORECAST_NO_FIT;
	shares = xcalloc(count, sizeof(*shares));
	shares[0] = _share(request, node, count);
	for (uint32_t i = 1; i < count; i++)
		shares[i] = shares[0];
	return _total(request, shares, count);
}

static uint64_t _pending(const struct cluster_state *cluster,
			 const struct job_request *asked,
			 enum avail_policy policy)
{
	struct job_request request = job_request_under(asked, policy);
	struct avail_share *shares;
	uint32_t named = 0, count = 0;
	uint64_t mb;

	for_each_index(index, request.job->req_node_inx)
		named += (cluster_node(cluster, index) != NULL);
	if (named < request.min_nodes)
		return _on_like_nodes(cluster, &request);

	shares = xcalloc(named, sizeof(*shares));
	for_each_index(index, request.job->req_node_inx)
		if (cluster_node(cluster, index))
			shares[count++] = _share(
				&request, cluster_node(cluster, index), named);
	mb = _total(&request, shares, count);
	if ((mb != FORECAST_NO_FIT) || (named >= request.max_nodes))
		return mb;
	request.min_nodes = named + 1;
	return _on_like_nodes(cluster, &request);
}

static enum avail_rule _rule(const struct job_request *request,
			     enum avail_policy policy)
{
	struct job_request under = job_request_under(request, policy);

	return avail_rule(&under.sizing);
}

static void _forecast_pending(const struct cluster_state *cluster,
			      const struct job_request *request, uint64_t *mb)
{
	mb[AVAIL_POLICY_CONS_TRES] =
		_pending(cluster, request, AVAIL_POLICY_CONS_TRES);
	mb[AVAIL_POLICY_REQUESTED] =
		_pending(cluster, request, AVAIL_POLICY_REQUESTED);
	for (enum avail_policy policy = AVAIL_POLICY_STRICT;
	     policy <= AVAIL_POLICY_CAPPED; policy++)
		mb[policy] = (_rule(request, policy) ==
			      _rule(request, AVAIL_POLICY_REQUESTED)) ?
				     mb[AVAIL_POLICY_REQUESTED] :
				     _pending(cluster, request, policy);

	/* This policy caps only a job that cons_tres would refuse. */
	if ((_rule(request, AVAIL_POLICY_CAPPED) == AVAIL_RULE_ALL_CPUS) &&
	    (mb[AVAIL_POLICY_CONS_TRES] != FORECAST_NO_FIT))
		mb[AVAIL_POLICY_CAPPED] = mb[AVAIL_POLICY_CONS_TRES];
}

static void _forecast_started(const struct cluster_state *cluster,
			      const struct job_request *request,
			      struct forecast *forecast)
{
	bool explained = false;

	for (enum avail_policy policy = 0; policy < AVAIL_POLICY_COUNT;
	     policy++) {
		struct job_memory sized =
			job_memory_size(cluster, request, policy);

		explained |= sized.matches;
		forecast->mb[policy] = (sized.fits || sized.matches) ?
					       sized.total_mb :
					       FORECAST_NO_FIT;
		job_memory_free(&sized);
	}

	/* Its tasks are laid out in some way that Slurm does not report. */
	for (enum avail_policy policy = 0;
	     !explained && (policy < AVAIL_POLICY_COUNT); policy++)
		if ((policy == cluster->in_force) ||
		    ((_rule(request, policy) == AVAIL_RULE_TASKS) &&
		     (_rule(request, cluster->in_force) == AVAIL_RULE_TASKS)))
			forecast->mb[policy] = forecast->now_mb;
}

/* What a pending job that no policy concerns asks for. */
static uint64_t _asked_mb(const struct job_request *request)
{
	const struct avail_request *sizing = &request->sizing;
	uint64_t gpus = avail_max(
		avail_mul(sizing->gpus_per_node, request->min_nodes),
		avail_max(avail_mul(sizing->gpus_per_task, sizing->tasks),
			  sizing->gpus_per_job));
	uint64_t cpus =
		avail_max(avail_mul(request->tasks, sizing->cpus_per_task),
			  avail_mul(gpus, sizing->cpus_per_gpu));
	const uint64_t units[] = { [AVAIL_PER_NODE] = request->min_nodes,
				   [AVAIL_PER_CPU] = cpus,
				   [AVAIL_PER_GPU] = gpus };

	return avail_min(avail_mul(sizing->mb, units[sizing->unit]),
			 FORECAST_NO_FIT);
}

struct forecast forecast_job(const struct cluster_state *cluster,
			     const struct job_request *request)
{
	bool started = job_has_started(request->job);
	struct forecast forecast = { .now_mb = started ? job_memory_total_mb(
								 request->job) :
							 _asked_mb(request) };
	struct job_request wider = *request;

	if (!request->counts_memory ||
	    (avail_rule(&request->sizing) == AVAIL_RULE_CONS_TRES)) {
		for (enum avail_policy policy = 0; policy < AVAIL_POLICY_COUNT;
		     policy++)
			forecast.mb[policy] = forecast.now_mb;
	} else if (started) {
		_forecast_started(cluster, request, &forecast);
	} else {
		_forecast_pending(cluster, request, forecast.mb);
		/* Slurm accepted the job, so its maximum was a guess. */
		wider.max_nodes = request->max_nodes_at_most;
		if ((forecast.mb[cluster->in_force] == FORECAST_NO_FIT) &&
		    (wider.max_nodes > request->max_nodes))
			_forecast_pending(cluster, &wider, forecast.mb);
		forecast.now_mb = forecast.mb[cluster->in_force];
	}
	return forecast;
}
