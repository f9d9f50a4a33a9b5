/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the jobs on a node leave to a pending one. */

#include "fit/node_usage.h"

#include "slurm/node.h"
#include "fit/preemption.h"
#include "util/words.h"

/* --exclusive=user and =mcs, which concern only some of the other jobs. */
static const char *_owner_clash(const struct trial *trial,
				const node_info_t *node, bool others)
{
	const job_info_t *job = trial->demand.job;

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

struct load load_read(const struct trial *trial, uint32_t index, bool preempt)
{
	const struct demand *demand = &trial->demand;
	const node_info_t *node = survey_node(trial->survey, index);
	struct avail_tenant newcomer =
		demand_tenant(demand->job, demand->partition);
	struct load load = { .mb = compat_node_alloc_mb(node) };
	uint64_t seen_cpus = 0, hidden_cpus;
	bool blocked = false, others = false;

	for_each_occupant(occupant, trial->occupancy, index) {
		const job_info_t *job = occupant->job;
		struct avail_tenant tenant =
			demand_tenant(job, occupant->partition);
		enum avail_preemption preemption =
			preempt ?
				preemption_of(trial->survey, demand, occupant) :
				AVAIL_PREEMPT_NONE;

		seen_cpus += occupant_cpus(occupant);
		if (preemption == AVAIL_PREEMPT_REMOVE)
			load.mb = avail_sub(load.mb, occupant_mb(occupant));
		if (preemption == AVAIL_PREEMPT_NONE) {
			load.cpus += occupant_cpus(occupant);
			if (occupant->partition != demand->partition)
				load.outside_cpus += occupant_cpus(occupant);
			if (job->resv_name)
				load.reserved_cpus += occupant_cpus(occupant);
			if (words_have(demand->job->resv_name, job->resv_name))
				load.booked_cpus += occupant_cpus(occupant);
			others |= (job->user_id != demand->job->user_id);
		}
		/* One that an administrator suspended has no priority. */
		if (!IS_JOB_SUSPENDED(job) || job->priority)
			blocked |=
				(avail_fate(&newcomer, &tenant, preemption) ==
				 AVAIL_FATE_BLOCKS);
	}

	hidden_cpus = avail_sub(compat_node_alloc_cpus(node), seen_cpus);
	load.cpus += hidden_cpus;
	if (newcomer.exclusive && (blocked || hidden_cpus))
		load.clash = "it needs the node to itself";
	else if (blocked)
		load.clash = "an exclusive job has the node";
	else if (node->node_state & NODE_STATE_BLOCKED)
		load.clash = "a job has its part of the topology alone";
	else
		load.clash = _owner_clash(trial, node, others || hidden_cpus);
	return load;
}

uint64_t load_gres(const struct trial *trial, uint32_t index, bool preempt,
		   const struct gres *gres)
{
	uint64_t count =
		gres_count(survey_node(trial->survey, index)->gres_used, gres);

	for_each_occupant(occupant, trial->occupancy, index)
		if (preempt &&
		    (preemption_of(trial->survey, &trial->demand, occupant) ==
		     AVAIL_PREEMPT_REMOVE))
			count = avail_sub(
				count,
				gres_count(occupant_gres(occupant), gres));
	return count;
}

uint32_t load_shares(const struct demand *demand)
{
	uint16_t shares = demand->partition->max_share;

	if (!(shares & SHARED_FORCE) && (demand->job->shared != JOB_SHARED_OK))
		return 1;
	return MAX(shares & ~SHARED_FORCE, 1);
}
