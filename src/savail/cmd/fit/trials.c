/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts forms of one request to Slurm's test, and keeps the best answer. */

#include "cmd/fit/trials.h"

#include "avail_math.h"
#include "util/hosts.h"

/* From the worst to the best. */
enum standing {
	NO_NODES,
	NO_DEALING,
	OTHER_ERROR,
	PLANNED
};

static enum standing _standing(struct outcome outcome)
{
	if (!outcome.error)
		return PLANNED;
	if (!will_run_blames_nodes(outcome.error))
		return OTHER_ERROR;
	return outcome.cannot_deal_tasks ? NO_DEALING : NO_NODES;
}

bool outcome_lacks_nodes(struct outcome outcome)
{
	return _standing(outcome) == NO_NODES;
}

bool trials_are_over(const struct trials *trials)
{
	return trials->best.plan &&
	       (trials->best.plan->start_time <=
		cluster_now(trials->found->part_fit.test.cluster));
}

void trials_consider(struct trials *trials, struct outcome outcome)
{
	struct outcome *best = &trials->best;

	if ((_standing(outcome) > _standing(*best)) ||
	    (outcome.plan && best->plan &&
	     (outcome.plan->start_time < best->plan->start_time)))
		*best = outcome;
}

void trials_leave_out_tasks(job_desc_msg_t *desc)
{
	desc->num_tasks = NO_VAL;
	desc->bitflags &= ~JOB_NTASKS_SET;
}

/*
 * sbatch accepts a job once nodes are found, but the test goes on to deal the
 * tasks to them. So ask for the same nodes, with tasks that are sure to fit.
 */
static bool _passes_undealt(const struct avail_request *sizing,
			    job_desc_msg_t desc)
{
	uint64_t cpus = avail_mul(job_spec_given(desc.ntasks_per_node),
				  MAX(job_spec_given(desc.cpus_per_task), 1));

	/* The tasks also decide which nodes have the CPUs for their GPUs. */
	if (!job_request_has_gpus(sizing))
		trials_leave_out_tasks(&desc);
	if (!sizing->gpus_per_task)
		desc.tres_per_task = NULL;
	if ((desc.overcommit != 1) && (cpus < NO_VAL16))
		desc.pn_min_cpus = MAX(job_spec_given(desc.pn_min_cpus), cpus);
	/* Those CPUs then stand for the tasks, which need no dealing. */
	if (cpus && job_request_has_gpus(sizing) && !sizing->whole_node &&
	    !desc.tres_per_task && !job_spec_given(desc.ntasks_per_socket))
		desc.overcommit = 1;
	return !will_run_ask(desc, false).error;
}

void trials_add(struct trials *trials, job_desc_msg_t desc, bool chose_nodes)
{
	struct outcome outcome = { .chose_nodes = chose_nodes };
	struct will_run answer;

	if (trials_are_over(trials))
		return;
	answer = will_run_ask(desc, false);
	if (answer.plan && COMPAT_TURNS_DOWN_EXTRA_NODES &&
	    (hosts_count(answer.plan->node_list) > desc.max_nodes))
		answer = (struct will_run){ .error = ESLURM_NODES_BUSY };
	outcome.error = answer.error;
	outcome.plan = answer.plan;
	if (COMPAT_DEALING_CAN_FAIL && outcome_lacks_nodes(outcome) &&
	    outcome_lacks_nodes(trials->best))
		outcome.cannot_deal_tasks =
			_passes_undealt(&trials->found->request.sizing, desc);
	trials_consider(trials, outcome);
}
