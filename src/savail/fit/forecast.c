/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The memory that a job would hold under each regime. */

#include "fit/forecast.h"

#include "avail_math.h"
#include "fit/node_types.h"
#include "fit/job_memory.h"

struct search {
	struct demand demand;
	uint32_t max_nodes;
};

static uint64_t _groups(uint64_t items, uint64_t per_group)
{
	return items ? avail_add(avail_div(items - 1, per_group), 1) : 0;
}

/* A job that shares its nodes is given only the CPUs that it needs. */
static struct avail_share _share(const struct demand *demand,
				 const node_info_t *node, uint32_t node_count)
{
	struct avail_share share = demand_share(demand, node);

	if (!demand->request.whole_node)
		share.cpus = avail_min(
			share.cpus,
			demand_cpus(demand, node,
				    _groups(demand->tasks, node_count),
				    demand->request.gpus_per_node));
	return share;
}

/* How many nodes like this one the job takes, or zero if it does not fit. */
static uint32_t _nodes_needed(const struct search *search,
			      const node_info_t *node)
{
	const struct demand *demand = &search->demand;
	const struct avail_request *request = &demand->request;
	struct avail_share share = demand_share(demand, node);
	uint32_t seats = demand_seats(demand, &share);
	uint64_t fewest = avail_max(_groups(demand->tasks, seats),
				    _groups(request->gpus_per_job, share.gpus));

	/* Only to spare avail_nodes_needed() most of its search. */
	if ((request->unit == AVAIL_PER_CPU) && !request->overcommit)
		fewest = avail_max(
			fewest,
			_groups(demand->tasks,
				avail_div(share.room_mb,
					  avail_mul(request->mb,
						    request->cpus_per_task))));
	fewest = avail_max(fewest, demand->min_nodes);
	if ((fewest > search->max_nodes) || (seats < request->tasks_per_node) ||
	    (share.gpus < request->gpus_per_node) ||
	    (share.cpus < request->min_cpus_per_node) ||
	    (avail_least_hold(request, &share, search->max_nodes) >
	     share.room_mb))
		return 0;
	return avail_nodes_needed(request, &share, fewest, search->max_nodes,
				  AVAIL_MAY_TRIM, NULL);
}

static bool _fits(const node_info_t *node, void *search)
{
	return _nodes_needed(search, node);
}

/* Frees the shares. */
static uint64_t _total(const struct demand *demand, struct avail_share *shares,
		       uint32_t count)
{
	bool fits = avail_size(&demand->request, shares, count, AVAIL_MAY_TRIM);
	uint64_t mb = 0;

	for (uint32_t i = 0; i < count; i++)
		mb = avail_add(mb, shares[i].hold_mb);
	xfree(shares);
	return fits ? mb : FORECAST_NO_FIT;
}

static uint64_t _on_like_nodes(const struct survey *survey,
			       const struct demand *demand)
{
	const struct catalogue *catalogue =
		catalogue_get(survey, demand->partition, demand->job->features);
	struct search search = {
		*demand, MIN(demand->max_nodes, catalogue_node_count(catalogue))
	};
	const node_info_t *node = catalogue_choose(catalogue, _fits, &search);
	uint32_t count = node ? _nodes_needed(&search, node) : 0;
	struct avail_share *shares;

	if (!count)
		return FORECAST_NO_FIT;
	shares = xcalloc(count, sizeof(*shares));
	shares[0] = _share(demand, node, count);
	for (uint32_t i = 1; i < count; i++)
		shares[i] = shares[0];
	return _total(demand, shares, count);
}

static uint64_t _pending(const struct survey *survey,
			 const struct demand *asked, enum regime regime)
{
	struct demand demand = demand_under(asked, regime);
	struct avail_share *shares;
	uint32_t named = 0, count = 0;
	uint64_t mb;

	for_each_index(index, demand.job->req_node_inx)
		named += (survey_node(survey, index) != NULL);
	if (named < demand.min_nodes)
		return _on_like_nodes(survey, &demand);

	shares = xcalloc(named, sizeof(*shares));
	for_each_index(index, demand.job->req_node_inx)
		if (survey_node(survey, index))
			shares[count++] = _share(
				&demand, survey_node(survey, index), named);
	mb = _total(&demand, shares, count);
	if ((mb != FORECAST_NO_FIT) || (named >= demand.max_nodes))
		return mb;
	demand.min_nodes = named + 1;
	return _on_like_nodes(survey, &demand);
}

static enum avail_rule _rule(const struct demand *demand, enum regime regime)
{
	struct demand under = demand_under(demand, regime);

	return avail_rule(&under.request);
}

static void _forecast_pending(const struct survey *survey,
			      const struct demand *demand, uint64_t *mb)
{
	mb[REGIME_CONS_TRES] = _pending(survey, demand, REGIME_CONS_TRES);
	mb[REGIME_REQUESTED] = _pending(survey, demand, REGIME_REQUESTED);
	for (enum regime regime = REGIME_STRICT; regime <= REGIME_CAPPED;
	     regime++)
		mb[regime] = (_rule(demand, regime) ==
			      _rule(demand, REGIME_REQUESTED)) ?
				     mb[REGIME_REQUESTED] :
				     _pending(survey, demand, regime);

	/* This policy caps only a job that cons_tres would refuse. */
	if ((_rule(demand, REGIME_CAPPED) == AVAIL_RULE_ALL_CPUS) &&
	    (mb[REGIME_CONS_TRES] != FORECAST_NO_FIT))
		mb[REGIME_CAPPED] = mb[REGIME_CONS_TRES];
}

static void _forecast_started(const struct survey *survey,
			      const struct demand *demand,
			      struct forecast *forecast)
{
	bool explained = false;

	for (enum regime regime = 0; regime < REGIME_COUNT; regime++) {
		struct holding holding = holding_size(survey, demand, regime);

		explained |= holding.matches;
		forecast->mb[regime] = (holding.fits || holding.matches) ?
					       holding.total_mb :
					       FORECAST_NO_FIT;
		holding_free(&holding);
	}

	/* Its tasks are laid out in some way that Slurm does not report. */
	for (enum regime regime = 0; !explained && (regime < REGIME_COUNT);
	     regime++)
		if ((regime == survey->in_force) ||
		    ((_rule(demand, regime) == AVAIL_RULE_TASKS) &&
		     (_rule(demand, survey->in_force) == AVAIL_RULE_TASKS)))
			forecast->mb[regime] = forecast->now_mb;
}

/* What a pending job that no policy concerns asks for. */
static uint64_t _asked_mb(const struct demand *demand)
{
	const struct avail_request *request = &demand->request;
	uint64_t gpus = avail_max(
		avail_mul(request->gpus_per_node, demand->min_nodes),
		avail_max(avail_mul(request->gpus_per_task, request->tasks),
			  request->gpus_per_job));
	uint64_t cpus =
		avail_max(avail_mul(demand->tasks, request->cpus_per_task),
			  avail_mul(gpus, request->cpus_per_gpu));
	const uint64_t units[] = { [AVAIL_PER_NODE] = demand->min_nodes,
				   [AVAIL_PER_CPU] = cpus,
				   [AVAIL_PER_GPU] = gpus };

	return avail_min(avail_mul(request->mb, units[request->unit]),
			 FORECAST_NO_FIT);
}

struct forecast forecast_job(const struct survey *survey,
			     const struct demand *demand)
{
	bool started = demand_has_started(demand->job);
	struct forecast forecast = { .now_mb = started ? holding_total_mb(
								 demand->job) :
							 _asked_mb(demand) };
	struct demand wider = *demand;

	if (!demand->counts_memory ||
	    (avail_rule(&demand->request) == AVAIL_RULE_STOCK)) {
		for (enum regime regime = 0; regime < REGIME_COUNT; regime++)
			forecast.mb[regime] = forecast.now_mb;
	} else if (started) {
		_forecast_started(survey, demand, &forecast);
	} else {
		_forecast_pending(survey, demand, forecast.mb);
		/* Slurm accepted the job, so its maximum was a guess. */
		wider.max_nodes = demand->max_nodes_at_most;
		if ((forecast.mb[survey->in_force] == FORECAST_NO_FIT) &&
		    (wider.max_nodes > demand->max_nodes))
			_forecast_pending(survey, &wider, forecast.mb);
		forecast.now_mb = forecast.mb[survey->in_force];
	}
	return forecast;
}
