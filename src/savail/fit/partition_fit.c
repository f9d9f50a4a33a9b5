/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A pending job set against all the nodes of a partition. */

#include "fit/partition_fit.h"

#include <stdlib.h>

#include "avail_math.h"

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

/* Using only the nodes that meet one of these parts of the constraint. */
static bool _fits_within(const struct assessment *assessment, uint32_t gone,
			 uint32_t parts)
{
	const struct demand *demand = &assessment->trial.demand;
	const struct constraint *constraint = &assessment->constraint;
	uint64_t *tasks = xcalloc(assessment->count + 1, sizeof(*tasks));
	uint64_t *gpus = xcalloc(assessment->count + 1, sizeof(*gpus));
	uint32_t open = 0, meeting[CONSTRAINT_MAX_PARTS] = { 0 };
	bool fits = true;

	for (uint32_t i = 0; i < assessment->count; i++) {
		const struct verdict *verdict = &assessment->verdicts[i];

		if ((verdict->causes & ~gone) ||
		    ((parts != ANY_PART) && !(verdict->parts_met & parts))) {
			fits &= !verdict->required;
			continue;
		}
		tasks[open] = verdict_tasks(&assessment->trial, verdict, gone);
		gpus[open++] = verdict_gpus(verdict, gone);
		for (uint32_t part = 0; part < constraint->part_count; part++)
			meeting[part] += (verdict->parts_met >> part) & 1;
	}

	for (uint32_t part = 0; part < constraint->part_count; part++)
		fits &= (meeting[part] >= constraint->nodes_for[part]);
	fits = fits && (open >= demand->min_nodes) &&
	       (_sum_of_largest(tasks, open, demand->max_nodes) >=
		demand->tasks) &&
	       (_sum_of_largest(gpus, open, demand->max_nodes) >=
		demand->request.gpus_per_job);
	xfree(tasks);
	xfree(gpus);
	return fits;
}

/* Whether the job would have its nodes, were these causes gone. */
static bool _fits(const struct assessment *assessment, uint32_t gone)
{
	uint32_t alternatives = assessment->constraint.alternatives;

	if (!alternatives)
		return _fits_within(assessment, gone, ANY_PART);
	for (uint32_t part = 1; part; part <<= 1)
		if ((alternatives & part) &&
		    _fits_within(assessment, gone, part))
			return true;
	return false;
}

/* Which of these is the first cause on the most nodes that could serve. */
static enum cause _commonest(const struct assessment *assessment,
			     uint32_t among, uint32_t unless, enum cause none)
{
	uint32_t nodes[CAUSE_AVAILABLE + 1] = { 0 }, most = 0;
	enum cause commonest = none;

	for (uint32_t i = 0; i < assessment->count; i++)
		if (!(assessment->verdicts[i].causes & unless))
			nodes[cause_first(assessment->verdicts[i].causes &
					  among)]++;
	for (enum cause cause = 0; cause < CAUSE_AVAILABLE; cause++) {
		if (nodes[cause] > most) {
			most = nodes[cause];
			commonest = cause;
		}
	}
	return commonest;
}

/* Other jobs end by themselves, so blame them if that would be enough. */
static enum cause _find_cause(const struct assessment *assessment)
{
	if (_fits(assessment, 0))
		return CAUSE_AVAILABLE;
	for (enum cause cause = CAUSE_PREEMPTION; cause >= CAUSE_EXCLUSIVE;
	     cause--)
		if (_fits(assessment, CAUSE_BIT(cause)))
			return cause;
	if (_fits(assessment, CAUSES_BUSY))
		return _commonest(assessment, CAUSES_BUSY, ~CAUSES_BUSY,
				  CAUSE_CPUS_ALLOCATED);
	/* The nodes outside its own reservation will never open to it. */
	if (assessment->booking.confined &&
	    _fits(assessment, CAUSES_BUSY | CAUSE_BIT(CAUSE_NODE_STATE)))
		return CAUSE_NODE_STATE;
	if (_fits(assessment, CAUSES_BUSY | CAUSE_BIT(CAUSE_RESERVATION)))
		return CAUSE_RESERVATION;
	if (_fits(assessment, CAUSES_PASSING))
		return CAUSE_NODE_STATE;
	return _commonest(
		assessment, CAUSES_LASTING, CAUSES_UNWANTED,
		_commonest(assessment, CAUSES_UNWANTED, 0, CAUSE_UNKNOWN));
}

/* List the partition's nodes, and mark those that the job does not want. */
static void _list_nodes(struct assessment *assessment,
			const struct reserved *reserved)
{
	const struct survey *survey = assessment->trial.survey;
	const struct demand *demand = &assessment->trial.demand;
	uint32_t node_count = survey->nodes->record_count, required = 0;
	struct verdict *verdicts = assessment->verdicts;

	memset(verdicts, 0, node_count * sizeof(*verdicts));
	for_each_index(index, demand->job->exc_node_inx)
		if (index < node_count)
			verdicts[index].causes = CAUSE_BIT(CAUSE_EXCLUDED);
	for_each_index(index, demand->job->req_node_inx) {
		if (index < node_count)
			verdicts[index].required = true;
		required++;
	}

	assessment->count = 0;
	for_each_index(index, demand->partition->node_inx) {
		struct constraint constraint;
		struct verdict verdict;

		if (!survey_node(survey, index))
			continue;
		verdict = verdicts[index];
		verdict.node = survey_node(survey, index);
		verdict.index = index;
		verdict.reserved = reserved[index];

		constraint = constraint_test(demand->job->features,
					     verdict.node->features);
		verdict.parts_met = constraint.parts_met;
		if (!constraint.allowed)
			verdict.causes |= CAUSE_BIT(CAUSE_FEATURES);
		/* Later releases choose among more names than nodes. */
		if (!verdict.required && (required >= demand->max_nodes))
			verdict.causes |= CAUSE_BIT(CAUSE_EXCLUDED);
		verdict.required &= (required <= demand->max_nodes);
		verdicts[assessment->count++] = verdict;
	}
}

/* What is left for one node if each of the others takes all that it could. */
static struct portion _least_portion(const struct assessment *assessment)
{
	const struct demand *demand = &assessment->trial.demand;
	uint64_t seats = 0, gpus = 0, wanted = 0, others;
	struct portion least;

	for (uint32_t i = 0; i < assessment->count; i++) {
		struct avail_share share;

		if (assessment->verdicts[i].causes)
			continue;
		share = demand_share(demand, assessment->verdicts[i].node);
		seats = avail_max(seats, demand_seats(demand, &share));
		gpus = avail_max(gpus, share.gpus);
		wanted++;
	}

	others = avail_sub(avail_min(demand->max_nodes, wanted), 1);
	least.tasks = avail_max(
		avail_sub(demand->tasks, avail_mul(others, seats)), 1);
	if (!demand->request.overcommit)
		least.tasks = MAX(least.tasks, demand->request.tasks_per_node);
	least.gpus = avail_max(avail_sub(demand->request.gpus_per_job,
					 avail_mul(others, gpus)),
			       avail_min(demand->request.gpus_per_job, 1));
	return least;
}

/* Returns whether the job could ever run here. */
static bool _try(struct assessment *assessment, struct demand demand,
		 const struct reserved *reserved)
{
	assessment->trial.demand = demand;
	_list_nodes(assessment, reserved);
	assessment->trial.least = _least_portion(assessment);
	for (uint32_t i = 0; i < assessment->count; i++)
		verdict_judge(&assessment->trial, &assessment->verdicts[i]);
	return _fits(assessment, CAUSES_PASSING);
}

static bool _try_regime(struct assessment *assessment,
			const struct demand *asked, enum regime regime,
			const struct reserved *reserved)
{
	struct demand demand = demand_under(asked, regime), wider = demand;

	if (_try(assessment, demand, reserved))
		return true;
	/* Slurm accepted the job, so its maximum may have been a guess. */
	wider.max_nodes = demand.max_nodes_at_most;
	if (wider.max_nodes == demand.max_nodes)
		return false;
	return _try(assessment, wider, reserved) ||
	       _try(assessment, demand, reserved);
}

/* A job with no time limit shows the MaxTime of any one of its partitions. */
static bool _is_over_max_time(const struct survey *survey,
			      const struct demand *demand)
{
	const job_info_t *job = demand->job;
	uint32_t minutes = job->time_min ? job->time_min : job->time_limit;
	const char *names = job->partition;
	const partition_info_t *partition;

	while ((partition = survey_next_partition(survey, &names)))
		if (minutes == partition->max_time)
			return false;
	return (minutes != NO_VAL) && (minutes > demand->partition->max_time);
}

uint32_t assessment_bar(const struct survey *survey,
			const struct demand *demand)
{
	const partition_info_t *partition = demand->partition;

	if ((demand->min_nodes < partition->min_nodes) ||
	    (demand->min_nodes > partition->max_nodes) ||
	    (demand->min_nodes > partition->total_nodes))
		return WAIT_PART_NODE_LIMIT;
	if (_is_over_max_time(survey, demand))
		return WAIT_PART_TIME_LIMIT;
	return (partition->state_up & PARTITION_SCHED) ? WAIT_NO_REASON :
							 WAIT_PART_DOWN;
}

struct assessment assessment_make(const struct survey *survey,
				  const struct occupancy *occupancy,
				  const reserve_info_msg_t *reservations,
				  const struct demand *demand)
{
	struct reserved *reserved =
		reserved_nodes(survey, reservations, demand);
	struct demand in_force = demand_under(demand, survey->in_force);
	struct assessment assessment = {
		.trial = { .survey = survey, .occupancy = occupancy },
		.constraint = constraint_test(demand->job->features, NULL),
		.booking = reserved_booking(reservations, demand->job),
		.verdicts = xcalloc(survey->nodes->record_count + 1,
				    sizeof(struct verdict)),
	};

	/* The capped policy caps only a job that cons_tres would refuse. */
	if ((survey->in_force != REGIME_CAPPED) ||
	    (avail_rule(&in_force.request) != AVAIL_RULE_ALL_CPUS) ||
	    !_try_regime(&assessment, demand, REGIME_CONS_TRES, reserved))
		_try_regime(&assessment, demand, survey->in_force, reserved);
	assessment.cause = _find_cause(&assessment);
	xfree(reserved);
	return assessment;
}
