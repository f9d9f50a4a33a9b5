/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The memory that a job would hold under each policy. */

#include "model/holdings.h"

#include "avail_math.h"
#include "model/placement.h"
#include "model/wide_job.h"

static uint64_t _pending(const struct cluster_state *cluster,
			 const struct job_request *request,
			 enum avail_policy policy)
{
	struct job_memory sized;
	uint64_t mb;

	if (wide_job_total(cluster, request, policy, &mb))
		return mb;
	sized = placement_find(cluster, request, policy);
	job_memory_free(&sized);
	return sized.fits ? sized.total_mb : HOLDINGS_NO_FIT;
}

static enum avail_rule _rule(const struct job_request *request,
			     enum avail_policy policy)
{
	struct job_request under = job_request_under(request, policy);

	return avail_rule(&under.sizing);
}

static bool _defers(const struct job_request *request)
{
	struct job_request under =
		job_request_under(request, AVAIL_POLICY_REQUESTED);

	return avail_defers_to_cons_tres(&under.sizing);
}

/* Whether the policy treats the job as the default one does. */
static bool _is_as_requested(const struct job_request *request,
			     enum avail_policy policy)
{
	struct job_request under = job_request_under(request, policy);
	enum avail_rule rule = _rule(request, AVAIL_POLICY_REQUESTED);

	if (policy == AVAIL_POLICY_CONS_TRES)
		return (rule == AVAIL_RULE_CONS_TRES) &&
		       !request->sizing.replaced_mb_per_gpu;
	if (rule != avail_rule(&under.sizing))
		return false;
	/* strict has neither floor, and under capped no limit cuts --mem=0. */
	if (policy == AVAIL_POLICY_STRICT)
		return (rule != AVAIL_RULE_TASKS) && !_defers(request);
	return (policy != AVAIL_POLICY_CAPPED) || (rule != AVAIL_RULE_NODE);
}

static struct holdings _of_pending(const struct cluster_state *cluster,
				   const struct job_request *request)
{
	uint64_t mb = _pending(cluster, request, AVAIL_POLICY_REQUESTED);
	struct holdings holdings;

	for (enum avail_policy policy = 0; policy < AVAIL_POLICY_COUNT;
	     policy++)
		holdings.mb[policy] =
			_is_as_requested(request, policy) ?
				mb :
				_pending(cluster, request, policy);
	holdings.now_mb = holdings.mb[request->in_force];
	return holdings;
}

static void _of_started(const struct cluster_state *cluster,
			const struct job_request *request,
			struct holdings *holdings)
{
	bool explained = false;

	for (enum avail_policy policy = 0; policy < AVAIL_POLICY_COUNT;
	     policy++) {
		struct job_memory sized =
			job_memory_size(cluster, request, policy);

		explained |= sized.matches;
		holdings->mb[policy] = (sized.fits || sized.matches) ?
					       sized.total_mb :
					       HOLDINGS_NO_FIT;
		job_memory_free(&sized);
	}

	/* Its tasks are laid out in some way that Slurm does not report. */
	for (enum avail_policy policy = 0;
	     !explained && (policy < AVAIL_POLICY_COUNT); policy++)
		if ((policy == request->in_force) ||
		    ((_rule(request, policy) == AVAIL_RULE_TASKS) &&
		     (_rule(request, request->in_force) == AVAIL_RULE_TASKS)))
			holdings->mb[policy] = holdings->now_mb;
}

/* What a pending job asks for, wherever it may run. */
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
			 HOLDINGS_NO_FIT);
}

static struct holdings _same_for_all(uint64_t mb)
{
	struct holdings holdings = { .now_mb = mb };

	for (enum avail_policy policy = 0; policy < AVAIL_POLICY_COUNT;
	     policy++)
		holdings.mb[policy] = mb;
	return holdings;
}

struct holdings holdings_of_job(const struct cluster_state *cluster,
				const struct job_request *request)
{
	bool concerned = request->sizing.counts_memory &&
			 (_rule(request, AVAIL_POLICY_REQUESTED) !=
			  AVAIL_RULE_CONS_TRES);
	struct job_request wider = *request;
	struct holdings holdings;

	if (job_has_started(request->job)) {
		holdings = _same_for_all(job_memory_total_mb(request->job));
		if (concerned)
			_of_started(cluster, request, &holdings);
		return holdings;
	}
	if (!request->sizing.counts_memory)
		return _same_for_all(_asked_mb(request));

	holdings = _of_pending(cluster, request);
	/* Slurm accepted the job, so its maximum was a guess. */
	wider.max_nodes = request->max_nodes_at_most;
	if ((holdings.now_mb == HOLDINGS_NO_FIT) &&
	    (wider.max_nodes > request->max_nodes))
		holdings = _of_pending(cluster, &wider);
	if ((holdings.now_mb == HOLDINGS_NO_FIT) && !concerned &&
	    cluster_hidden_nodes(cluster, request->partition))
		return _same_for_all(_asked_mb(request));
	return holdings;
}
