/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Requests for which cons_tres finds nodes, and then cannot place the tasks. */

#include "diagnosis/dealing.h"

bool dealing_lacks_added_cpus(const struct job_request *request, uint32_t nodes)
{
	const struct avail_request *sizing = &request->sizing;
	uint64_t per_node = job_spec_given(request->job->ntasks_per_node);
	uint64_t tasks = sizing->task_total ? sizing->task_total :
					      (per_node * request->min_nodes);

	return (tasks < (per_node * nodes)) && (per_node > 1) &&
	       request->has_added_cpus && (sizing->unit == AVAIL_PER_CPU) &&
	       !sizing->whole_node && !sizing->overcommit &&
	       COMPAT_DEALING_CAN_FAIL &&
	       (COMPAT_DEALS_TASKS_PER_NODE || !sizing->task_total);
}

static char *_describe(const struct partition_fit *part_fit)
{
	const struct job_request *request = &part_fit->test.request;
	const struct avail_request *sizing = &request->sizing;
	const job_info_t *job = request->job;
	uint32_t per_node = job_spec_given(job->ntasks_per_node);
	uint32_t count = part_fit->constraint.nodes_for[0];

	if (sizing->overcommit)
		return xstrdup(
			"Slurm wants CPUs for each of its tasks in spite of --overcommit. Ask for nodes alone, and give srun the tasks and --overcommit");
	if (count && !per_node && (sizing->task_total > count))
		return xstrdup_printf(
			"Slurm first takes %u node%s for the count in --constraint, and tries to put all %u tasks there. Give --nodes and --ntasks-per-node in place of --ntasks, or leave out the count",
			count, (count == 1) ? "" : "s", sizing->task_total);
	if (!sizing->task_total &&
	    dealing_lacks_added_cpus(request, job->max_nodes))
		return xstrdup_printf(
			"MaxMemPerCPU adds CPUs only for the fewest nodes in --nodes, and Slurm tries to put %u tasks on each of more. Give --nodes one number",
			per_node);
	if (COMPAT_DEALS_TASKS_PER_NODE && per_node &&
	    (sizing->task_total % per_node))
		return xstrdup_printf(
			"Slurm takes CPUs for --ntasks=%u, and tries to put --ntasks-per-node=%u on each node. Leave out one of them",
			sizing->task_total, per_node);
	return NULL;
}

char *dealing_describe(const struct partition_fit *part_fit)
{
	return COMPAT_DEALING_CAN_FAIL ? _describe(part_fit) : NULL;
}
