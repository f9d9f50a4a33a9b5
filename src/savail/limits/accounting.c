/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The limits of QOS and associations, in Slurm's order of precedence: the
 * partition's QOS, the job's (first, with OverPartQOS), and then associations.
 * A QOS that sets a limit overrides the same limit of all that follow it. Of
 * an association's parents only the group limits count, as it inherits the
 * others.
 */

#include <stddef.h>

#include "avail_math.h"
#include "limits/need.h"
#include "limits/owners.h"
#include "slurm/job_id.h"

#define QOS(field) offsetof(slurmdb_qos_rec_t, field)
#define ASSOC(field) offsetof(slurmdb_assoc_rec_t, field)

/* A field is a uint32_t, or for a measure of TRES an array of uint64_t. */
static const struct rule {
	enum limit_measure measure;
	enum limit_scope scope;
	const char *qos_name;
	size_t qos_field;
	const char *assoc_name; /* NULL if associations have no such limit */
	size_t assoc_field;
	size_t rival_field; /* of a QOS, that also overrides the association */
	bool is_minimum;
} rules[] = {
	{ LIMIT_TRES, LIMIT_PER_JOB, "MaxTRESPerJob", QOS(max_tres_pj_ctld),
	  .assoc_name = "MaxTRESPerJob", ASSOC(max_tres_ctld) },
	{ LIMIT_TRES, LIMIT_PER_NODE, "MaxTRESPerNode", QOS(max_tres_pn_ctld),
	  .assoc_name = "MaxTRESPerNode", ASSOC(max_tres_pn_ctld) },
	{ LIMIT_TRES, LIMIT_PER_JOB, "MinTRESPerJob", QOS(min_tres_pj_ctld),
	  .is_minimum = true },
	{ LIMIT_TRES, LIMIT_PER_USER, "MaxTRESPerUser",
	  .qos_field = QOS(max_tres_pu_ctld) },
	{ LIMIT_TRES, LIMIT_PER_ACCOUNT, "MaxTRESPerAccount",
	  .qos_field = QOS(max_tres_pa_ctld) },
	{ LIMIT_TRES, LIMIT_PER_GROUP, "GrpTRES", QOS(grp_tres_ctld),
	  .assoc_name = "GrpTRES", ASSOC(grp_tres_ctld) },
	{ LIMIT_MINUTES, LIMIT_PER_JOB, "MaxWall", QOS(max_wall_pj),
	  .assoc_name = "MaxWall", ASSOC(max_wall_pj) },
	{ LIMIT_MINUTES_SPENT, LIMIT_PER_GROUP, "GrpWall", QOS(grp_wall),
	  .assoc_name = "GrpWall", ASSOC(grp_wall) },
	{ LIMIT_TRES_MINUTES, LIMIT_PER_JOB, "MaxTRESMinsPerJob",
	  QOS(max_tres_mins_pj_ctld), .assoc_name = "MaxTRESMinsPerJob",
	  ASSOC(max_tres_mins_ctld) },
	{ LIMIT_TRES_MINUTES, LIMIT_PER_USER, "MaxTRESRunMinsPerUser",
	  .qos_field = QOS(max_tres_run_mins_pu_ctld) },
	{ LIMIT_TRES_MINUTES, LIMIT_PER_ACCOUNT, "MaxTRESRunMinsPerAccount",
	  .qos_field = QOS(max_tres_run_mins_pa_ctld) },
	{ LIMIT_TRES_MINUTES, LIMIT_PER_GROUP, "GrpTRESRunMins",
	  QOS(grp_tres_run_mins_ctld), .assoc_name = "GrpTRESRunMins",
	  ASSOC(grp_tres_run_mins_ctld) },
	{ LIMIT_TRES_MINUTES_SPENT, LIMIT_PER_GROUP, "GrpTRESMins",
	  QOS(grp_tres_mins_ctld), .assoc_name = "GrpTRESMins",
	  ASSOC(grp_tres_mins_ctld) },
	{ LIMIT_JOBS_RUNNING, LIMIT_PER_USER, "MaxJobsPerUser",
	  QOS(max_jobs_pu), .assoc_name = "MaxJobs", ASSOC(max_jobs),
	  QOS(max_jobs_pa) },
	{ LIMIT_JOBS_RUNNING, LIMIT_PER_ACCOUNT, "MaxJobsPerAccount",
	  .qos_field = QOS(max_jobs_pa) },
	{ LIMIT_JOBS_RUNNING, LIMIT_PER_GROUP, "GrpJobs", QOS(grp_jobs),
	  .assoc_name = "GrpJobs", ASSOC(grp_jobs) },
	{ LIMIT_JOBS_SUBMITTED, LIMIT_PER_USER, "MaxSubmitJobsPerUser",
	  QOS(max_submit_jobs_pu), .assoc_name = "MaxSubmitJobs",
	  ASSOC(max_submit_jobs), QOS(max_submit_jobs_pa) },
	{ LIMIT_JOBS_SUBMITTED, LIMIT_PER_ACCOUNT, "MaxSubmitJobsPerAccount",
	  .qos_field = QOS(max_submit_jobs_pa) },
	{ LIMIT_JOBS_SUBMITTED, LIMIT_PER_GROUP, "GrpSubmitJobs",
	  QOS(grp_submit_jobs), .assoc_name = "GrpSubmitJobs",
	  ASSOC(grp_submit_jobs) },
};

struct walk {
	struct limits *limits;
	const slurmdb_qos_rec_t *qos[2]; /* by precedence; either may be NULL */
	bool denies; /* DenyOnLimit */
	bool safe; /* AccountingStorageEnforce=safe */
	const struct rule *rule;
	uint32_t position; /* of the TRES */
};

/* What counts against the limits of one owner and scope. */
struct use {
	uint32_t running, submitted;
	const uint64_t *tres, *run_seconds;
	const long double *spent_seconds;
	double wall_seconds;
};

static bool _is_of_tres(const struct rule *rule)
{
	return rule->measure <= LIMIT_TRES_MINUTES_SPENT;
}

/* INFINITE64 if the record does not set the limit. */
static uint64_t _value(const struct walk *walk, const void *record,
		       size_t field)
{
	const uint64_t *array;
	uint32_t value;

	if (!record || !field)
		return INFINITE64;
	if (_is_of_tres(walk->rule)) {
		memcpy((void *) &array, (const char *) record + field,
		       sizeof(array));
		return array ? array[walk->position] : INFINITE64;
	}
	memcpy(&value, (const char *) record + field, sizeof(value));
	return (value >= NO_VAL) ? INFINITE64 : value;
}

static struct use _use(const struct limits *limits, const struct limit *limit)
{
	const job_info_t *job = limits->request.job;
	const slurmdb_assoc_rec_t *own = limits->accounting.assoc;
	const slurmdb_used_limits_t *used;

	if (limit->scope < LIMIT_PER_USER)
		return (struct use){ 0 };
	if (limit->assoc) {
		const slurmdb_assoc_usage_t *all = limit->assoc->usage;

		return (struct use){
			all->used_jobs,	     all->used_submit_jobs,
			all->grp_used_tres,  all->grp_used_tres_run_secs,
			all->usage_tres_raw, all->grp_used_wall
		};
	}
	if (limit->scope == LIMIT_PER_GROUP) {
		const slurmdb_qos_usage_t *all = limit->qos->usage;

		return (struct use){
			all->grp_used_jobs,  all->grp_used_submit_jobs,
			all->grp_used_tres,  all->grp_used_tres_run_secs,
			all->usage_tres_raw, all->grp_used_wall
		};
	}
	used = (limit->scope == LIMIT_PER_USER) ?
		       qos_use_by_user(limit->qos, job->user_id) :
		       qos_use_by_account(limit->qos,
					  own ? own->acct : job->account);
	if (!used)
		return (struct use){ 0 };
	return (struct use){ used->jobs, used->submit_jobs, used->tres,
			     .run_seconds = compat_used_run_seconds(used) };
}

static uint64_t _used(const struct walk *walk, const struct limit *limit)
{
	struct use use = _use(walk->limits, limit);
	uint32_t i = walk->position;
	uint64_t to_run = use.run_seconds ? (use.run_seconds[i] / 60) : 0;

	switch (limit->measure) {
	case LIMIT_TRES:
		return use.tres ? use.tres[i] : 0;
	case LIMIT_TRES_MINUTES:
		return to_run;
	case LIMIT_TRES_MINUTES_SPENT:
		return avail_add(
			walk->safe ? to_run : 0,
			use.spent_seconds ?
				(uint64_t) (use.spent_seconds[i] / 60) :
				0);
	case LIMIT_MINUTES_SPENT:
		return (uint64_t) (use.wall_seconds / 60);
	case LIMIT_JOBS_RUNNING:
		return use.running;
	case LIMIT_JOBS_SUBMITTED:
		return use.submitted;
	default:
		return 0;
	}
}

/* Zero if Slurm will choose a time limit that fits. */
static uint64_t _minutes(const struct limits *limits, const struct limit *limit)
{
	const slurmdb_qos_rec_t *qos = limits->accounting.qos;
	uint32_t minutes = limits_need_minutes(&limits->request);

	/* Unlike a partition's MaxTime, MaxWall ignores --time-min. */
	if ((limit->measure == LIMIT_MINUTES) &&
	    (limits->request.job->time_limit != NO_VAL))
		minutes = limits->request.job->time_limit;
	if (minutes == NO_VAL)
		return 0;
	if (qos && (qos->flags & QOS_FLAG_USAGE_FACTOR_SAFE) &&
	    (qos->usage_factor >= 0) && (minutes != INFINITE))
		return (uint64_t) (minutes * qos->usage_factor);
	return minutes;
}

static struct need _need(const struct limits *limits, const struct limit *limit)
{
	struct need need = { 1, 1, 1 };
	uint64_t factor = 1;

	if (limit->tres)
		need = limits_need(limits, limit->tres);
	if (limit->scope == LIMIT_PER_NODE) {
		struct need nodes = limits_need(limits, "node");

		return (struct need){ need.asked / nodes.asked,
				      need.placed / nodes.placed,
				      need.least / nodes.placed };
	}
	if (limit->measure == LIMIT_JOBS_SUBMITTED)
		factor = job_id_count(limits->request.job);
	else if ((limit->measure != LIMIT_TRES) &&
		 (limit->measure != LIMIT_JOBS_RUNNING))
		factor = _minutes(limits, limit);
	return (struct need){ avail_mul(need.asked, factor),
			      avail_mul(need.placed, factor),
			      avail_mul(need.least, factor) };
}

/* Unless limits are "safe", a budget stops jobs only once it is used up. */
static bool _exceeds(const struct walk *walk, const struct limit *limit,
		     uint64_t needed, uint64_t used)
{
	if (limit->is_minimum)
		return needed < limit->value;
	if (!walk->safe && ((limit->measure == LIMIT_MINUTES_SPENT) ||
			    (limit->measure == LIMIT_TRES_MINUTES_SPENT)))
		return needed && (used >= limit->value);
	return needed && (avail_add(needed, used) > limit->value);
}

static bool _refuses(const struct walk *walk, const struct limit *limit)
{
	if (walk->limits->request.job->job_id ||
	    (limit->measure == LIMIT_JOBS_RUNNING))
		return false;
	if (limit->measure == LIMIT_JOBS_SUBMITTED)
		return avail_add(limit->asked, limit->used) > limit->value;
	return walk->denies &&
	       (limit->is_minimum ? (limit->asked < limit->value) :
				    (limit->asked > limit->value));
}

/* Whether the job passes after all if Slurm's figures are not savail's. */
static bool _is_in_doubt(const struct limits *limits, const struct limit *limit)
{
	if ((limit->measure != LIMIT_TRES) &&
	    (limit->measure < LIMIT_JOBS_RUNNING))
		return !limits_need_minutes_known(limits);
	/* A node that several jobs share counts once. */
	return !limit->never && !xstrcmp(limit->tres, "node") &&
	       !limits->request.sizing.whole_node;
}

static void _note_most(struct limits *limits, const struct limit *limit)
{
	uint64_t mb = avail_sub(limit->value, limit->used);

	if ((limit->measure != LIMIT_TRES) || limit->is_minimum)
		return;
	if (!xstrcmp(limit->tres, "node") && (limit->scope != LIMIT_PER_NODE))
		limits->most_nodes =
			avail_min(limits->most_nodes, limit->value);
	if (xstrcmp(limit->tres, "mem"))
		return;
	if (limit->scope == LIMIT_PER_NODE)
		mb = avail_mul(mb, limits->placed.count);
	limits->most_mb = avail_min(limits->most_mb, mb);
}

static void _judge(const struct walk *walk, struct limit limit)
{
	struct limits *limits = walk->limits;
	struct need need;

	limit.measure = walk->rule->measure;
	limit.scope = walk->rule->scope;
	limit.is_minimum = walk->rule->is_minimum;
	if (_is_of_tres(walk->rule))
		limit.tres =
			limits->accounting.info->tres_names[walk->position];

	need = _need(limits, &limit);
	limit.asked = need.asked;
	limit.used = _used(walk, &limit);
	_note_most(limits, &limit);
	limit.refuses = _refuses(walk, &limit);
	limit.needed = limit.refuses ? need.asked : need.placed;
	if (!limit.refuses && !_exceeds(walk, &limit, need.placed, limit.used))
		return;

	limit.never =
		_exceeds(walk, &limit, limit.needed, 0) ||
		(limit.refuses && (limit.measure != LIMIT_JOBS_SUBMITTED));
	limit.certain =
		limit.refuses || (_exceeds(walk, &limit, need.least,
					   limit.never ? 0 : limit.used) &&
				  !_is_in_doubt(limits, &limit));
	limits_add(limits, &limit);
}

/* A QOS's LimitFactor scales an association's GrpTRES and MaxTRESPerJob. */
static uint64_t _scaled(const struct walk *walk, uint64_t value)
{
	if ((walk->rule->measure != LIMIT_TRES) ||
	    (walk->rule->scope == LIMIT_PER_NODE))
		return value;
	for (size_t i = 0; i < ARRAY_SIZE(walk->qos); i++) {
		double factor = walk->qos[i] ? walk->qos[i]->limit_factor : 0;
		double scaled = (double) value * factor;

		if ((factor > 0) && (factor < NO_VAL))
			return (scaled < 0x1p64) ? (uint64_t) scaled :
						   INFINITE64;
	}
	return value;
}

static void _check_rule(const struct walk *walk)
{
	const struct job_accounting *accounting = &walk->limits->accounting;
	const struct rule *rule = walk->rule;
	const slurmdb_assoc_rec_t *assoc = accounting->assoc;

	for (size_t i = 0; i < ARRAY_SIZE(walk->qos); i++) {
		struct limit limit = {
			.name = rule->qos_name,
			.owner = (walk->qos[i] == accounting->qos) ?
					 LIMIT_OF_QOS :
					 LIMIT_OF_PARTITION_QOS,
			.qos = walk->qos[i],
			.value = _value(walk, walk->qos[i], rule->qos_field),
		};

		if (limit.value != INFINITE64) {
			_judge(walk, limit);
			return;
		}
		if (_value(walk, walk->qos[i], rule->rival_field) != INFINITE64)
			assoc = NULL;
	}

	for (; assoc; assoc = job_accounting_parent(accounting, assoc)) {
		uint64_t value = _value(walk, assoc, rule->assoc_field);

		if (value != INFINITE64)
			_judge(walk,
			       (struct limit){ .name = rule->assoc_name,
					       .owner = LIMIT_OF_ASSOCIATION,
					       .assoc = assoc,
					       .value = _scaled(walk, value) });
		if (rule->scope != LIMIT_PER_GROUP)
			break;
	}
}

static bool _applies(const struct rule *rule, const job_info_t *job)
{
	if (rule->measure == LIMIT_JOBS_SUBMITTED)
		return !job->job_id;
	return COMPAT_COUNTS_RUN_MINUTES_BY_USER || rule->assoc_name ||
	       (rule->measure != LIMIT_TRES_MINUTES);
}

void limits_check_accounting(struct limits *limits)
{
	const struct job_accounting *accounting = &limits->accounting;
	const slurmdb_qos_rec_t *own = accounting->qos;
	const slurmdb_qos_rec_t *partitions = accounting->partition_qos;
	bool own_first = own && (own->flags & QOS_FLAG_OVER_PART_QOS);
	struct walk walk = {
		.limits = limits,
		.qos = { own_first ? own : partitions,
			 own_first ? partitions : own },
		.denies = (own && (own->flags & QOS_FLAG_DENY_LIMIT)) ||
			  (partitions &&
			   (partitions->flags & QOS_FLAG_DENY_LIMIT)),
		.safe = limits->cluster->config->accounting_storage_enforce &
			ACCOUNTING_ENFORCE_SAFE,
	};

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		uint32_t count =
			_is_of_tres(&rules[i]) ? accounting->info->tres_cnt : 1;

		if (!_applies(&rules[i], limits->request.job))
			continue;
		walk.rule = &rules[i];
		for (walk.position = 0; walk.position < count; walk.position++)
			_check_rule(&walk);
	}
}
