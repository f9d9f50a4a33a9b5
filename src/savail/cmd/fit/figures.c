/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a submission would hold on each node, and how sure that is. Slurm's test
 * names the nodes and counts their CPUs in all; the rest is savail's model.
 */

#include "cmd/fit/figures.h"

#include "avail_math.h"
#include "cmd/fit/job_record.h"
#include "model/placement.h"
#include "util/node_names.h"

/* The test counts unused threads, and the specialized cores of a socket. */
static bool _test_counts_as_charged(const struct job_request *request,
				    const node_info_t *node)
{
	return !request->sizing.whole_node &&
	       (job_request_share(request, node).cpus ==
		(request->sizing.whole_sockets ? node->cpus :
						 node->cpus_efctv));
}

/* Returns whether the CPUs now add up to the count of Slurm's test. */
static bool _match_cpus(struct job_memory *held,
			const struct job_request *request, uint32_t total)
{
	uint64_t sum = 0;
	bool are_even = !(total % held->count);

	for (uint32_t i = 0; i < held->count; i++) {
		if (!_test_counts_as_charged(request, held->nodes[i]))
			return false;
		sum += held->shares[i].cpus;
		are_even &= (held->shares[i].cpus == held->shares[0].cpus) &&
			    (held->nodes[i]->cpus == held->nodes[0]->cpus);
	}
	for (uint32_t i = 0; are_even && (i < held->count); i++)
		held->shares[i].cpus = total / held->count;
	return are_even || (sum == total);
}

/*
 * On several nodes, cons_tres deals out tasks and GPUs in ways that savail does
 * not follow. With one thread of each core, it also miscounts on mixed nodes.
 */
static bool _has_one_dealing(const struct job_memory *held,
			     const struct job_request *request)
{
	const struct avail_request *sizing = &request->sizing;
	bool has_gpus = sizing->gpus_per_job || sizing->gpus_per_node ||
			sizing->gpus_per_task;

	if (request->job->bitflags & SPREAD_JOB)
		return false;
	if (held->count == 1)
		return true;
	for (uint32_t i = 0; job_spec_given(request->job->threads_per_core) &&
			     (i < held->count);
	     i++)
		if (held->nodes[i]->threads != held->nodes[0]->threads)
			return false;
	if (sizing->whole_node)
		return !sizing->gpus_per_job;
	return !has_gpus && !sizing->task_total;
}

struct held_figures figures_find(const struct submission *submission,
				 const struct diagnosis *found,
				 struct rehearsal slurm, bool starts_now)
{
	const struct cluster_state *cluster = found->part_fit.test.cluster;
	const struct job_request *request = &found->request;
	struct job_request under =
		job_request_under(request, request->in_force);
	struct held_figures figures = { 0 };
	struct job_memory *held = &figures.memory;

	if (slurm.plan) {
		struct job_request planned = job_record_request(
			cluster, submission, request->partition,
			slurm.plan->node_list);

		*held = placement_find(cluster, &planned, planned.in_force);
		figures.as_planned = held->fits;
	}
	if (figures.as_planned) {
		figures.is_exact =
			(request->sizing.whole_node ||
			 _match_cpus(held, request, slurm.plan->proc_cnt)) &&
			!slurm.chose_nodes && _has_one_dealing(held, request);
		job_memory_fill(held, &under);
	} else if (!found->part_fit.own.confined) {
		job_memory_free(held);
		*held = placement_find(cluster, request, request->in_force);
	}
	if (!held->fits)
		held->count = 0;
	else if (starts_now)
		job_memory_take_off_losses(held, cluster, &under);
	job_memory_limit_rounding(held, found->limits.most_mb);
	return figures;
}

static void _blame_memory(struct diagnosis *found, const char *nodes,
			  uint64_t cpus, struct figures memory, bool has_loss)
{
	found->cause = memory.allocated ? CAUSE_MEMORY_ALLOCATED :
		       has_loss		? CAUSE_MEMORY_LOST :
					  CAUSE_MEMORY_TOO_SMALL;
	found->reason = xstrdup_printf(
		"Slurm would round it up to %" PRIu64
		" CPUs on %s, which come to %" PRIu64 " MB where %" PRIu64
		" MB are free. It waits until Slurm finds more there, or happens to choose other nodes. Ask for its memory with --mem",
		cpus, nodes, avail_mul(cpus, found->request.sizing.mb),
		avail_sub(memory.usable, memory.allocated));
}

bool figures_overflow(struct diagnosis *found,
		      const will_run_response_msg_t *plan)
{
	const struct partition_fit *part_fit = &found->part_fit;
	const struct avail_request *sizing = &found->request.sizing;
	bool *planned = node_names_select(part_fit->test.cluster->nodes,
					  plan->node_list, NULL);
	bool applies = (sizing->unit == AVAIL_PER_CPU) && sizing->counts_memory;
	bool has_loss = false, overflows = false;
	struct figures all = { 0 };
	uint64_t unused = 0;

	for (uint32_t i = 0; i < part_fit->count; i++) {
		const struct node_fit *fit = &part_fit->nodes[i];

		if (!planned[fit->index])
			continue;
		applies &= _test_counts_as_charged(&found->request, fit->node);
		has_loss |= (fit->lost_mb > 0);
		unused += fit->share.cpus;
		all.usable = avail_add(all.usable, fit->memory.usable);
		all.allocated += fit->memory.allocated;
	}
	unused = avail_sub(unused, plan->proc_cnt);
	applies &= !plan->preemptee_job_id && (found->cause == CAUSE_AVAILABLE);

	for (uint32_t i = 0; applies && !overflows && (i < part_fit->count);
	     i++) {
		const struct node_fit *fit = &part_fit->nodes[i];
		uint64_t cpus = avail_sub(fit->share.cpus, unused);

		overflows =
			planned[fit->index] &&
			(avail_mul(cpus, sizing->mb) >
			 avail_sub(fit->memory.usable, fit->memory.allocated));
		if (overflows)
			_blame_memory(found, fit->node->name, cpus, fit->memory,
				      fit->lost_mb);
	}
	xfree(planned);
	if (!applies || overflows ||
	    (avail_mul(plan->proc_cnt, sizing->mb) <=
	     avail_sub(all.usable, all.allocated)))
		return overflows;
	_blame_memory(found, plan->node_list, plan->proc_cnt, all, has_loss);
	return true;
}
