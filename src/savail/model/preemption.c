/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whom a pending job may preempt, and how. */

#include "model/preemption.h"

#include "words.h"

struct contest {
	const job_info_t *preemptor;
	const job_info_t *victim;
	const slurmdb_qos_rec_t *victim_qos;
	uint16_t cluster_mode;
};

static bool _is_by_qos(const struct cluster_state *cluster)
{
	return xstrstr(cluster->config->preempt_type, "qos");
}

void preemption_load(struct cluster_state *cluster)
{
	assoc_mgr_info_request_msg_t request = {
		.flags = ASSOC_MGR_INFO_FLAG_QOS
	};

	if (_is_by_qos(cluster) &&
	    slurm_load_assoc_mgr_info(&request, &cluster->accounting))
		cluster->accounting = NULL;
}

static bool _has_qos_records(const struct cluster_state *cluster)
{
	return cluster->accounting && cluster->accounting->qos_list;
}

bool preemption_is_known(const struct cluster_state *cluster)
{
	return !_is_by_qos(cluster) || _has_qos_records(cluster);
}

static int _is_victim_qos(void *x, void *arg)
{
	const slurmdb_qos_rec_t *qos = x;
	const struct contest *contest = arg;

	return !xstrcmp(qos->name, contest->victim->qos);
}

/* A pending job may list several QOS. */
static int _is_winning_qos(void *x, void *arg)
{
	const slurmdb_qos_rec_t *qos = x;
	const struct contest *contest = arg;
	uint16_t flags = qos->preempt_mode | contest->cluster_mode;
	bool outranks =
		contest->preemptor->priority > contest->victim->priority;
	bitoff_t victim_id = contest->victim_qos->id;

	if (!words_have(contest->preemptor->qos, qos->name))
		return false;
	if (qos == contest->victim_qos)
		return (flags & PREEMPT_MODE_WITHIN) && outranks;
	if ((flags & PREEMPT_MODE_PRIORITY) && !outranks)
		return false;
	return qos->preempt_bitstr &&
	       (victim_id < slurm_bit_size(qos->preempt_bitstr)) &&
	       slurm_bit_test(qos->preempt_bitstr, victim_id);
}

static uint16_t _mode_by_qos(const struct cluster_state *cluster,
			     const job_info_t *preemptor,
			     const job_info_t *victim)
{
	struct contest contest = { .preemptor = preemptor,
				   .victim = victim,
				   .cluster_mode =
					   cluster->config->preempt_mode };

	contest.victim_qos = list_find_first(cluster->accounting->qos_list,
					     _is_victim_qos, &contest);
	if (!contest.victim_qos ||
	    !list_find_first(cluster->accounting->qos_list, _is_winning_qos,
			     &contest))
		return PREEMPT_MODE_OFF;
	return contest.victim_qos->preempt_mode ?
		       contest.victim_qos->preempt_mode :
		       contest.cluster_mode;
}

static uint16_t _own_mode(const partition_info_t *partition, uint16_t otherwise)
{
	return (partition->preempt_mode == NO_VAL16) ? otherwise :
						       partition->preempt_mode;
}

static uint16_t _mode_by_partition(const struct cluster_state *cluster,
				   const struct job_request *request,
				   const struct occupant *occupant)
{
	uint16_t cluster_mode = cluster->config->preempt_mode;
	uint16_t flags = cluster_mode | _own_mode(request->partition, 0);

	if (!occupant->partition || (occupant->partition->priority_tier >=
				     request->partition->priority_tier))
		return PREEMPT_MODE_OFF;
	if ((flags & PREEMPT_MODE_PRIORITY) &&
	    (request->job->priority < occupant->job->priority))
		return PREEMPT_MODE_OFF;
	return _own_mode(occupant->partition, cluster_mode);
}

static uint16_t _mode(const struct cluster_state *cluster,
		      const struct job_request *request,
		      const struct occupant *occupant)
{
	uint16_t mode = PREEMPT_MODE_OFF;

	if (_has_qos_records(cluster))
		mode = _mode_by_qos(cluster, request->job, occupant->job);
	else if (xstrstr(cluster->config->preempt_type, "partition_prio"))
		mode = _mode_by_partition(cluster, request, occupant);
	return mode;
}

/*
 * Slurm preempts a heterogeneous job only if it may preempt every component.
 * Those are submitted together, so their records are next to each other.
 */
static bool _has_exempt_component(const struct cluster_state *cluster,
				  const struct job_request *request,
				  const job_info_t *victim)
{
	const job_info_t *first = cluster->jobs->job_array, *job = victim;
	const job_info_t *end = first + cluster->jobs->record_count;

	while ((job > first) && (job[-1].het_job_id == victim->het_job_id))
		job--;
	for (; (job < end) && (job->het_job_id == victim->het_job_id); job++) {
		const char *names = job->partition;
		struct occupant component = {
			.job = job,
			.partition = cluster_next_partition(cluster, &names),
		};

		if (job_spec_preemption(_mode(cluster, request, &component),
					PREEMPT_MODE_GANG) ==
		    AVAIL_PREEMPT_NONE)
			return true;
	}
	return false;
}

enum avail_preemption preemption_of(const struct cluster_state *cluster,
				    const struct job_request *request,
				    const struct occupant *occupant)
{
	if (occupant->job->het_job_id && !IS_JOB_PENDING(occupant->job) &&
	    _has_exempt_component(cluster, request, occupant->job))
		return AVAIL_PREEMPT_NONE;
	return job_spec_preemption(_mode(cluster, request, occupant),
				   cluster->config->preempt_mode);
}

uint32_t preemption_grace_seconds(const struct cluster_state *cluster,
				  const struct occupant *occupant)
{
	struct contest contest = { .victim = occupant->job };
	const slurmdb_qos_rec_t *qos;

	if (!_has_qos_records(cluster))
		return occupant->partition ? occupant->partition->grace_time :
					     0;
	qos = list_find_first(cluster->accounting->qos_list, _is_victim_qos,
			      &contest);
	return qos ? qos->grace_time : 0;
}

bool preemption_lacks_gang(const struct cluster_state *cluster,
			   const struct job_request *request,
			   const struct occupant *occupant)
{
	return !_is_by_qos(cluster) &&
	       !(cluster->config->preempt_mode & PREEMPT_MODE_GANG) &&
	       (_mode(cluster, request, occupant) & PREEMPT_MODE_SUSPEND);
}
