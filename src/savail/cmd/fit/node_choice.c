/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Has Slurm's test take the nodes that the scheduler would. By itself, the test
 * looks at no node beyond --nodelist, and takes the most nodes that a job may
 * have where the scheduler takes the fewest.
 */

#include "cmd/fit/node_choice.h"

#include "cmd/fit/adjustments.h"
#include "cmd/fit/lineup.h"

static bool _wants_most_nodes(const job_desc_msg_t *desc)
{
	return trials_has(desc->max_nodes) && !(desc->bitflags & USE_MIN_NODES);
}

static bool _test_takes_too_many(const job_desc_msg_t *desc)
{
	if (trials_has(desc->max_nodes))
		return !_wants_most_nodes(desc) &&
		       (desc->max_nodes > desc->min_nodes);
	return COMPAT_IMPLICIT_MAX_NODES && trials_has(desc->num_tasks) &&
	       (desc->num_tasks >
		(trials_has(desc->min_nodes) ? desc->min_nodes : 1)) &&
	       !(desc->bitflags & SPREAD_JOB);
}

/* Only whether the topology has such nodes, whatever their memory. */
static bool _topology_allows(job_desc_msg_t desc)
{
	trials_leave_out_tasks(&desc);
	desc.pn_min_memory = 1;
	desc.mem_per_tres = NULL;
	return !will_run_blames_nodes(will_run_ask(desc, false).error);
}

static struct outcome _on_fewest_nodes(const struct diagnosis *found,
				       job_desc_msg_t desc)
{
	const struct avail_request *sizing = &found->request.sizing;
	/* With a count of GPUs, cons_tres keeps to the fewest by itself. */
	bool goes_by_gpus = (sizing->gpus_per_job || sizing->gpus_per_task) &&
			    !sizing->max_tasks_per_node;
	/* Its CPUs then say as much as its tasks, and imply no most nodes. */
	bool goes_by_cpus = !trials_has(desc.max_nodes) &&
			    !sizing->overcommit && !sizing->max_tasks_per_node;
	struct trials trials = { found, OUTCOME_NO_NODES };
	job_desc_msg_t fewest = desc;

	/* topology/block goes by the least count, whatever the most is. */
	if (!_test_takes_too_many(&desc) || goes_by_gpus ||
	    (trials_has(desc.max_nodes) && found->order.other_topology)) {
		trials_add(&trials, desc, false);
	} else if (goes_by_cpus && !sizing->whole_node &&
		   !job_request_has_gpus(sizing)) {
		trials_leave_out_tasks(&desc);
		trials_add(&trials, desc, false);
	} else if (!goes_by_cpus || !found->order.other_topology ||
		   _topology_allows(desc)) {
		fewest.max_nodes = fewest.min_nodes =
			MIN(MAX(found->limits.placed.count, desc.min_nodes),
			    desc.max_nodes);
		trials_add(&trials, fewest, true);
		trials_add(&trials, desc, true);
	}
	return trials.best;
}

/*
 * topology/block chooses a block for the job's least count of nodes, and adds
 * no nodes to the required ones if the job has several segments.
 */
static bool _blocks_allow(const struct diagnosis *found, job_desc_msg_t desc,
			  const struct lineup *lineup, uint32_t count)
{
	uint32_t segment = job_spec_given(*compat_segment_size(&desc));
	job_desc_msg_t least;
	bool allow;

	if (segment && (segment < count))
		return false;
	desc.min_nodes = MAX(desc.min_nodes, lineup->named);

	least = desc;
	least.req_nodes = lineup_hosts(lineup, desc.min_nodes);
	least.min_cpus = least.max_nodes = desc.min_nodes;
	least.tres_per_job = least.tres_per_task = NULL;
	*compat_segment_size(&least) = NO_VAL16;

	desc.req_nodes = NULL;
	desc.exc_nodes = lineup_others(lineup, &found->part_fit, count);
	allow = _topology_allows(least) &&
		!outcome_lacks_nodes(_on_fewest_nodes(found, desc));
	xfree(least.req_nodes);
	xfree(desc.exc_nodes);
	return allow;
}

/* Try the job on just the first so many of the lineup. */
static void _try_first(struct trials *trials, job_desc_msg_t desc,
		       const struct lineup *lineup, uint32_t count)
{
	if (trials_are_over(trials) ||
	    (lineup->has_blocks && (count > lineup->named) &&
	     !_blocks_allow(trials->found, desc, lineup, count)))
		return;
	desc.req_nodes = lineup_hosts(lineup, count);
	desc.min_nodes = count;
	if (count > 1)
		desc.max_nodes = count;
	trials_add(trials, desc, count > lineup->named);
	xfree(desc.req_nodes);
}

static uint32_t _most_nodes(const struct diagnosis *found,
			    const job_desc_msg_t *desc)
{
	const partition_info_t *partition = found->request.partition;
	uint32_t tasks = adjusted_tasks(desc);

	/* --ntasks-per-node gives any further node tasks, except under LLN. */
	if (!tasks ||
	    (!trials_has(desc->num_tasks) &&
	     !cluster_is_lln(found->part_fit.test.cluster, partition)))
		return desc->max_nodes;
	return MIN(desc->max_nodes, tasks);
}

static void _try_lineup(struct trials *trials, const job_desc_msg_t *desc,
			const struct lineup *lineup)
{
	uint32_t least = MAX(desc->min_nodes, lineup->named);
	uint32_t most = MIN(_most_nodes(trials->found, desc), lineup->count);
	uint32_t enough = lineup_enough(lineup, &trials->found->part_fit);
	uint32_t with_room;

	if (least > most)
		return;
	with_room = enough = MIN(MAX(enough, least), most);
	while ((with_room < most) && !lineup_causes(lineup->nodes[with_room]))
		with_room++;

	if (_wants_most_nodes(desc) && !desc->tres_per_job &&
	    (with_room > enough))
		_try_first(trials, *desc, lineup, with_room);
	_try_first(trials, *desc, lineup, enough);
	/* Slurm can need more nodes than savail expects. */
	if (!trials->best.plan && (enough < most))
		_try_first(trials, *desc, lineup, enough + 1);
	if (!trials->best.plan && ((enough + 1) < most))
		_try_first(trials, *desc, lineup, most);
}

static struct outcome _with_required_nodes(const struct diagnosis *found,
					   job_desc_msg_t desc)
{
	static const enum lineup_order orders[] = { LINEUP_FREE_FIRST,
						    LINEUP_NEAR_FIRST };
	struct trials trials = { found, OUTCOME_NO_NODES };

	for (size_t i = 0; !trials.best.plan && (i < ARRAY_SIZE(orders)); i++) {
		struct lineup lineup =
			lineup_make(&found->part_fit, &desc, orders[i]);

		if (lineup.named)
			_try_lineup(&trials, &desc, &lineup);
		else
			trials_add(&trials, desc, false);
		xfree(lineup.nodes);
	}
	return trials.best;
}

bool node_choice_is_plain(const job_desc_msg_t *desc)
{
	return !desc->req_nodes && !_test_takes_too_many(desc);
}

struct outcome node_choice_try(const struct diagnosis *found,
			       job_desc_msg_t desc)
{
	struct trials trials = { found, OUTCOME_NO_NODES };

	if (!desc.req_nodes)
		return _on_fewest_nodes(found, desc);
	/* With -m arbitrary, the list is all the job's nodes, in its order. */
	if ((desc.task_dist & SLURM_DIST_STATE_BASE) != SLURM_DIST_ARBITRARY)
		return _with_required_nodes(found, desc);
	trials_add(&trials, desc, false);
	return trials.best;
}
