/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the jobs on a node leave to a pending one. */

#include "model/node_usage.h"

#include "model/preemption.h"
#include "slurm/node.h"
#include "words.h"

/* --exclusive=user and =mcs, which concern only some of the other jobs. */
static const char *_owner_clash(const struct fit_test *test,
				const node_info_t *node, bool others)
{
	const job_info_t *job = test->request.job;

	if ((node->owner != NO_VAL) && (node->owner != job->user_id))
		return "another user has it alone";
	if (others && (job->shared == JOB_SHARED_USER))
		return "it shares with no other user";
	if (node->mcs_label && xstrcmp(node->mcs_label, job->mcs_label) != 0)
		return "another MCS label has it alone";
	if ((job->shared == JOB_SHARED_MCS) && !node->mcs_label &&
	    compat_node_alloc_cpus(node))
		return "it shares only within its MCS label";
	return NULL;
}

/* Whether cons_tres takes the job for one that may share its cores. */
static bool _oversubscribes(const struct job_request *request)
{
	return (request->partition->max_share & SHARED_FORCE) ||
	       (node_usage_shares(request) > 1);
}

/*
 * cons_tres keeps the jobs that may share cores and the others on separate
 * nodes.
 */
static const char *_sharing_clash(const struct job_request *request,
				  const struct occupant *occupant)
{
	const partition_info_t *partition = occupant->partition;

	if (_oversubscribes(request))
		return (occupant->job->job_resrcs->node_req ==
			NODE_CR_ONE_ROW) ?
			       "it may oversubscribe, and a job that started without OverSubscribe has the node" :
			       NULL;
	if (partition && (partition != request->partition) &&
	    ((partition->max_share & ~SHARED_FORCE) > 1))
		return "a partition with OverSubscribe has the node";
	return NULL;
}

/* cons_tres looks at OverSubscribe=EXCLUSIVE before it weighs a suspension. */
static bool _bars_suspension(const struct job_request *request,
			     const struct occupant *occupant)
{
	return !request->partition->max_share ||
	       (occupant->job->job_resrcs->node_req == NODE_CR_RESERVED);
}

struct node_usage node_usage_read(const struct fit_test *test, uint32_t index,
				  bool preempt)
{
	const struct job_request *request = &test->request;
	const node_info_t *node = cluster_node(test->cluster, index);
	struct avail_job_sharing newcomer =
		job_request_sharing(request->job, request->partition);
	struct node_usage usage = { .mb = compat_node_alloc_mb(node) };
	uint64_t seen_cpus = 0, hidden_cpus;
	bool blocked = false, others = false, unsuspended = false;
	const char *sharing_clash = NULL;
	const job_info_t *unlike = NULL;

	for_each_occupant(occupant, test->node_jobs, index) {
		const job_info_t *job = occupant->job;
		struct avail_job_sharing sharing =
			job_request_sharing(job, occupant->partition);
		enum avail_preemption preemption =
			preempt ? preemption_of(test->cluster, request,
						occupant) :
				  AVAIL_PREEMPT_NONE;

		seen_cpus += occupant_cpus(occupant);
		if (preemption == AVAIL_PREEMPT_REMOVE)
			usage.mb = avail_sub(usage.mb, occupant_mb(occupant));
		if (preemption == AVAIL_PREEMPT_NONE) {
			usage.cpus += occupant_cpus(occupant);
			if (occupant->partition != request->partition)
				usage.outside_cpus += occupant_cpus(occupant);
			if (job->resv_name)
				usage.reserved_cpus += occupant_cpus(occupant);
			if (words_have(request->job->resv_name, job->resv_name))
				usage.own_reservation_cpus +=
					occupant_cpus(occupant);
			others |= (job->user_id != request->job->user_id);
		}
		if (!job_spec_occupies(IS_JOB_SUSPENDED(job), job->priority,
				       test->cluster->config->preempt_mode))
			continue;
		blocked |= (avail_conflict_action(&newcomer, &sharing,
						  preemption) ==
			    AVAIL_CONFLICT_BLOCK);
		unsuspended |= (preemption == AVAIL_PREEMPT_SUSPEND) &&
			       _bars_suspension(request, occupant);
		if (!sharing_clash && (preemption != AVAIL_PREEMPT_REMOVE)) {
			sharing_clash = _sharing_clash(request, occupant);
			unlike = job;
		}
	}

	hidden_cpus = avail_sub(compat_node_alloc_cpus(node), seen_cpus);
	usage.cpus += hidden_cpus;
	if (newcomer.exclusive && (blocked || hidden_cpus))
		usage.clash = "it needs the node to itself";
	else if (blocked)
		usage.clash = "an exclusive job has the node";
	else if (unsuspended)
		usage.clash = "OverSubscribe=EXCLUSIVE rules out suspension";
	else if (node->node_state & NODE_STATE_BLOCKED)
		usage.clash = "a job has its part of the topology alone";
	else
		usage.clash = _owner_clash(test, node, others || hidden_cpus);
	if (!usage.clash && sharing_clash) {
		usage.clash = sharing_clash;
		usage.by_oversubscribe = unlike;
	}
	return usage;
}

uint64_t node_usage_gres(const struct fit_test *test, uint32_t index,
			 bool preempt, const struct gres *gres)
{
	uint64_t count =
		gres_count(cluster_node(test->cluster, index)->gres_used, gres);

	for_each_occupant(occupant, test->node_jobs, index)
		if (preempt &&
		    (preemption_of(test->cluster, &test->request, occupant) ==
		     AVAIL_PREEMPT_REMOVE))
			count = avail_sub(
				count,
				gres_count(occupant_gres(occupant), gres));
	return count;
}

uint32_t node_usage_shares(const struct job_request *request)
{
	uint16_t shares = request->partition->max_share;

	if (!(shares & SHARED_FORCE) && (request->job->shared != JOB_SHARED_OK))
		return 1;
	return MAX(shares & ~SHARED_FORCE, 1);
}
