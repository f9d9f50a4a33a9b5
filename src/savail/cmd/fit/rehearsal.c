/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm's test hands a request straight to the select plugin. The scheduler
 * does more first, so this file does the same, and asks the test at each step:
 *
 * 1. Add the CPUs that MaxMemPerCPU calls for, and take whole nodes in a
 *    partition with OverSubscribe=EXCLUSIVE.
 * 2. For --constraint=[a|b], try the nodes of each feature in turn.
 * 3. For --constraint=a*2, find those nodes alone, and then require them.
 * 4. Add nodes to the required ones. The test looks at no others.
 * 5. With no required nodes, take as few as will do. The test takes the most.
 *
 * sbatch accepts a job once nodes are found, but the test also deals the tasks
 * to them. So a step that fails is asked again with the dealing made easy.
 */

#include "cmd/fit/rehearsal.h"

#include <time.h>

#include "avail_math.h"
#include "cmd/fit/adjustments.h"
#include "cmd/fit/lineup.h"
#include "util/hosts.h"

static const struct rehearsal refused = {
	.error = ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE
};

/* The search for the best answer to one step. */
struct search {
	const struct diagnosis *found;
	struct rehearsal best;
};

static bool _has(uint32_t field)
{
	return field && (field != NO_VAL);
}

static uint32_t _least_nodes(const job_desc_msg_t *desc)
{
	return _has(desc->min_nodes) ? desc->min_nodes : 1;
}

static bool _wants_most_nodes(const job_desc_msg_t *desc)
{
	return _has(desc->max_nodes) && !(desc->bitflags & USE_MIN_NODES);
}

static bool _test_takes_too_many_nodes(const job_desc_msg_t *desc)
{
	if (_has(desc->max_nodes))
		return !_wants_most_nodes(desc) &&
		       (desc->max_nodes > _least_nodes(desc));
	return COMPAT_IMPLICIT_MAX_NODES && _has(desc->num_tasks) &&
	       (desc->num_tasks > _least_nodes(desc)) &&
	       !(desc->bitflags & SPREAD_JOB);
}

static bool _has_gpus(const struct diagnosis *found)
{
	const struct avail_request *sizing = &found->request.sizing;

	return sizing->gpus_per_job || sizing->gpus_per_node ||
	       sizing->gpus_per_task;
}

static void _leave_out_tasks(job_desc_msg_t *desc)
{
	desc->num_tasks = NO_VAL;
	desc->bitflags &= ~JOB_NTASKS_SET;
}

/* The later the better, but of two plans the earlier is. */
static int _standing(struct rehearsal one)
{
	if (!one.error)
		return 3;
	return will_run_blames_nodes(one.error) ? one.cannot_deal_tasks : 2;
}

static bool _starts_now(const struct search *search)
{
	const node_info_msg_t *nodes =
		search->found->part_fit.test.cluster->nodes;

	return search->best.plan && (search->best.plan->start_time <=
				     MAX(nodes->last_update, time(NULL)));
}

static void _consider(struct search *search, struct rehearsal one)
{
	struct rehearsal *best = &search->best;

	if ((_standing(one) > _standing(*best)) ||
	    (one.plan && (one.plan->start_time < best->plan->start_time)))
		*best = one;
}

/* Ask for the same nodes, with no more tasks than their CPUs are sure to take.
 */
static bool _passes_undealt(const struct diagnosis *found, job_desc_msg_t desc)
{
	uint64_t cpus = avail_mul(job_spec_given(desc.ntasks_per_node),
				  MAX(job_spec_given(desc.cpus_per_task), 1));

	/* The tasks also decide which nodes have the CPUs for their GPUs. */
	if (!_has_gpus(found))
		_leave_out_tasks(&desc);
	if (!found->request.sizing.gpus_per_task)
		desc.tres_per_task = NULL;
	if ((desc.overcommit != 1) && (cpus < NO_VAL16))
		desc.pn_min_cpus = MAX(job_spec_given(desc.pn_min_cpus), cpus);
	if (cpus && _has(desc.max_nodes))
		desc.max_nodes = _least_nodes(&desc);
	return !will_run_ask(desc, false).error;
}

static void _try(struct search *search, job_desc_msg_t desc, bool chose_nodes)
{
	struct will_run answer;

	if (_starts_now(search))
		return;
	answer = will_run_ask(desc, false);
	/* topology/block can choose too many, which the scheduler turns down.
	 */
	if (answer.plan &&
	    (hosts_count(answer.plan->node_list) > desc.max_nodes))
		answer = (struct will_run){ .error = ESLURM_NODES_BUSY };
	_consider(search, (struct rehearsal){
				  answer.error,
				  answer.plan,
				  chose_nodes,
				  will_run_blames_nodes(answer.error) &&
					  !_standing(search->best) &&
					  _passes_undealt(search->found, desc),
			  });
}

/* Only whether the topology has such nodes, whatever their memory. */
static bool _topology_allows(job_desc_msg_t desc)
{
	_leave_out_tasks(&desc);
	desc.pn_min_memory = 1;
	desc.mem_per_tres = NULL;
	return !will_run_blames_nodes(will_run_ask(desc, false).error);
}

/* Step 5 */
static struct rehearsal _on_fewest_nodes(const struct diagnosis *found,
					 job_desc_msg_t desc)
{
	const struct avail_request *sizing = &found->request.sizing;
	bool counts_gpus = sizing->gpus_per_job || sizing->gpus_per_task;
	/* Its CPUs then say as much as its tasks, and imply no most nodes. */
	bool goes_by_cpus = !_has(desc.max_nodes) && !sizing->overcommit &&
			    !sizing->max_tasks_per_node;
	struct search search = { found, refused };
	job_desc_msg_t fewest = desc;

	fewest.max_nodes = fewest.min_nodes =
		MAX(found->limits.placed.count, _least_nodes(&desc));
	/* With a count of GPUs, cons_tres keeps to the fewest by itself. */
	if (!_test_takes_too_many_nodes(&desc) ||
	    (counts_gpus && !sizing->max_tasks_per_node)) {
		_try(&search, desc, false);
	} else if (goes_by_cpus && !sizing->whole_node && !_has_gpus(found)) {
		_leave_out_tasks(&desc);
		_try(&search, desc, false);
	} else if (!goes_by_cpus || !found->order.other_topology ||
		   _topology_allows(desc)) {
		_try(&search, fewest, true);
		_try(&search, desc, true);
	}
	return search.best;
}

/* topology/block chooses a block for the job's least count of nodes. */
static bool _blocks_allow(const struct diagnosis *found, job_desc_msg_t desc,
			  const struct lineup *lineup, uint32_t count)
{
	uint32_t segment = job_spec_given(*compat_segment_size(&desc));
	job_desc_msg_t least;
	bool allow;

	if (segment && (segment < count))
		return false;
	desc.min_nodes = MAX(_least_nodes(&desc), lineup->named);
	least = desc;
	least.req_nodes = lineup_hosts(lineup, desc.min_nodes);
	least.min_cpus = least.max_nodes = desc.min_nodes;
	least.tres_per_job = least.tres_per_task = NULL;
	*compat_segment_size(&least) = NO_VAL16;
	desc.req_nodes = NULL;
	desc.exc_nodes = lineup_others(lineup, &found->part_fit, count);
	allow = _topology_allows(least) &&
		_standing(_on_fewest_nodes(found, desc));
	xfree(least.req_nodes);
	xfree(desc.exc_nodes);
	return allow;
}

static void _try_first(struct search *search, job_desc_msg_t desc,
		       const struct lineup *lineup, uint32_t count)
{
	if (_starts_now(search) ||
	    (lineup->has_blocks && (count > lineup->named) &&
	     !_blocks_allow(search->found, desc, lineup, count)))
		return;
	desc.req_nodes = lineup_hosts(lineup, count);
	desc.min_nodes = count;
	if (count > 1)
		desc.max_nodes = count;
	_try(search, desc, count > lineup->named);
	xfree(desc.req_nodes);
}

static void _try_lineup(struct search *search, const job_desc_msg_t *desc,
			const struct lineup *lineup)
{
	const struct partition_fit *part_fit = &search->found->part_fit;
	uint32_t least = MAX(_least_nodes(desc), lineup->named);
	uint32_t most = MIN(MIN(desc->max_nodes, lineup->count),
			    search->found->request.partition->max_nodes);
	uint32_t enough = MAX(lineup_enough(lineup, part_fit), least);
	uint32_t free;

	/* Each node needs a task, which --ntasks-per-node gives it but under
	 * LLN. */
	if (adjusted_tasks(desc) &&
	    (!job_spec_given(desc->ntasks_per_node) ||
	     cluster_is_lln(part_fit->test.cluster,
			    search->found->request.partition)))
		most = MIN(most, adjusted_tasks(desc));
	if (least > most)
		return;
	enough = MIN(enough, most);
	for (free = enough;
	     (free < most) && !lineup_causes(lineup->nodes[free]);)
		free++;

	if (_wants_most_nodes(desc) && !desc->tres_per_job && (free > enough))
		_try_first(search, *desc, lineup, free);
	_try_first(search, *desc, lineup, enough);
	/* Slurm can need more nodes than savail expects. */
	if (!search->best.plan && (enough < most))
		_try_first(search, *desc, lineup, enough + 1);
	if (!search->best.plan && ((enough + 1) < most))
		_try_first(search, *desc, lineup, most);
}

/* Step 4 */
static struct rehearsal _with_required_nodes(const struct diagnosis *found,
					     job_desc_msg_t desc)
{
	static const enum lineup_order orders[] = { LINEUP_FREE_FIRST,
						    LINEUP_NEAR_FIRST };
	struct search search = { found, refused };

	for (size_t i = 0; !search.best.plan && (i < ARRAY_SIZE(orders)); i++) {
		struct lineup lineup =
			lineup_make(&found->part_fit, &desc, orders[i]);

		if (lineup.named)
			_try_lineup(&search, &desc, &lineup);
		else
			_try(&search, desc, false);
		xfree(lineup.nodes);
	}
	return search.best;
}

/* Also exclude the nodes that do not meet this part of the constraint. */
static void _keep_to_part(job_desc_msg_t *desc,
			  const struct partition_fit *part_fit, uint32_t part)
{
	hostlist_ptr hosts = hosts_new(desc->exc_nodes);

	for (uint32_t i = 0; i < part_fit->count; i++)
		if (!(part_fit->nodes[i].parts_met & (UINT32_C(1) << part)) ||
		    (part_fit->nodes[i].causes & CAUSE_BIT(CAUSE_FEATURES)))
			slurm_hostlist_push_host(hosts,
						 part_fit->nodes[i].node->name);
	desc->exc_nodes = hosts_fold(hosts);
	desc->features = NULL;
}

/* The scheduler asks for one CPU on each, but leaves the job all its tasks. */
static struct rehearsal _find_counted(const struct diagnosis *found,
				      job_desc_msg_t desc, uint32_t part)
{
	const struct avail_request *sizing = &found->request.sizing;
	uint32_t count = found->part_fit.constraint.nodes_for[part];
	uint32_t per_node = job_spec_given(desc.ntasks_per_node);
	struct search search = { found, refused };
	bool on_one_node = (desc.max_nodes == 1), dealt;
	uint32_t cpus = desc.min_cpus;

	if (xstrchr(desc.features, '[') && desc.req_nodes && part)
		desc.exc_nodes = hosts_join(desc.exc_nodes, desc.req_nodes);
	desc.req_nodes = NULL;
	_keep_to_part(&desc, &found->part_fit, part);
	desc.min_nodes = desc.min_cpus = count;
	/* Any value but "not given" keeps Slurm from raising min_cpus again. */
	desc.overcommit = (desc.overcommit == 1);
	if (!sizing->gpus_per_job && !sizing->gpus_per_task)
		desc.max_nodes = count;
	if (per_node)
		desc.num_tasks = avail_min(avail_mul(count, per_node), NO_VAL);
	_try(&search, desc, false);
	if (_starts_now(&search) || sizing->gpus_per_task || per_node ||
	    !sizing->task_total)
		return search.best;

	/* Take nodes with room for some tasks, or for all on a job's only one.
	 */
	dealt = search.best.plan;
	if (on_one_node) {
		desc.min_cpus = cpus;
	} else {
		desc.num_tasks = count;
		desc.min_cpus = avail_min(
			avail_mul(count, sizing->cpus_per_task), NO_VAL - 1);
	}
	_try(&search, desc, false);
	search.best.cannot_deal_tasks =
		search.best.plan && !dealt &&
		(!sizing->whole_node || (search.best.plan->proc_cnt < cpus));
	return search.best;
}

/* Step 3 */
static struct rehearsal _with_counts(const struct diagnosis *found,
				     job_desc_msg_t desc)
{
	const struct constraint *constraint = &found->part_fit.constraint;
	bool counted = false, cannot_deal = false;
	struct rehearsal result;

	for (uint32_t i = 0; desc.features && (i < constraint->part_count);
	     i++) {
		if (!constraint->nodes_for[i])
			continue;
		result = _find_counted(found, desc, i);
		if (!result.plan)
			return result;
		desc.req_nodes =
			hosts_join(desc.req_nodes, result.plan->node_list);
		cannot_deal |= result.cannot_deal_tasks;
		counted = true;
	}
	if (counted)
		desc.features = NULL;
	result = desc.req_nodes ? _with_required_nodes(found, desc) :
				  _on_fewest_nodes(found, desc);
	if (cannot_deal && result.plan)
		return (struct rehearsal){ refused.error,
					   .cannot_deal_tasks = true };
	return result;
}

/* Step 2 */
static struct rehearsal _with_alternatives(const struct diagnosis *found,
					   job_desc_msg_t desc)
{
	const struct constraint *constraint = &found->part_fit.constraint;
	struct search search = { found, refused };

	if (!desc.features || !constraint->alternatives)
		return _with_counts(found, desc);
	for (uint32_t i = 0;
	     (i < constraint->part_count) && !_starts_now(&search); i++) {
		job_desc_msg_t within = desc;

		_keep_to_part(&within, &found->part_fit, i);
		_consider(&search, _with_counts(found, within));
		xfree(within.exc_nodes);
	}
	return search.best;
}

bool rehearsal_is_needless(const struct diagnosis *found,
			   const job_desc_msg_t *desc)
{
	return !found->request.has_added_cpus &&
	       found->request.partition->max_share &&
	       !found->part_fit.constraint.part_count && !desc->req_nodes &&
	       !_test_takes_too_many_nodes(desc);
}

/*
 * Whether the test, unlike the scheduler, leaves out a node that has not the
 * memory for the job's least CPUs. A whole-node job may need less than that.
 */
static bool _test_drops_a_node(const struct diagnosis *found,
			       const job_desc_msg_t *desc)
{
	const job_info_t *job = found->request.job;
	uint64_t cpus = MAX(job->pn_min_cpus,
			    avail_mul(job->cpus_per_task,
				      job_spec_given(desc->ntasks_per_node)));
	uint64_t mb = avail_mul(job->pn_min_memory & ~MEM_PER_CPU, cpus);

	for (uint32_t i = 0; i < found->part_fit.count; i++) {
		const struct node_fit *fit = &found->part_fit.nodes[i];

		if (!(fit->causes & CAUSES_LASTING) &&
		    (fit->node->real_memory < mb))
			return job->pn_min_memory & MEM_PER_CPU;
	}
	return false;
}

struct rehearsal rehearse(const struct diagnosis *found, job_desc_msg_t desc)
{
	const struct cluster_state *cluster = found->part_fit.test.cluster;
	const partition_info_t *partition = found->request.partition;
	uint16_t cpus_per_task = desc.cpus_per_task;
	struct rehearsal result;

	/* Step 1 */
	desc.partition = partition->name;
	adjust_cpus(&desc, cluster, partition);
	adjust_nodelist(&desc, cluster);
	if (!partition->max_share)
		desc.shared = JOB_SHARED_NONE;
	/* The test would take that for -c, which overrides the CPUs per GPU. */
	if (found->request.sizing.cpus_per_gpu)
		desc.cpus_per_task = cpus_per_task;

	result = _with_alternatives(found, desc);
	if (_standing(result) || found->never ||
	    !found->request.sizing.whole_node ||
	    !_test_drops_a_node(found, &desc))
		return result;
	/* So leave its memory to savail. */
	desc.pn_min_memory = 1;
	desc.mem_per_tres = NULL;
	result = _with_alternatives(found, desc);
	result.chose_nodes = true;
	return result;
}
