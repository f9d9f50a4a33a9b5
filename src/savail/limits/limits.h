/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A request set against the limits of its partition, its QOS, the partition's
 * QOS, and its association with the parents of that.
 *
 * A job whose job_id is zero has yet to be submitted. Besides what
 * job_request_read() takes, it needs user_id and time_limit (or NO_VAL), and
 * may have account, qos and time_min. Licenses are read from tres_req_str.
 */

#ifndef SAVAIL_LIMITS_H
#define SAVAIL_LIMITS_H

#include "model/job_memory.h"
#include "slurm/assoc_mgr.h"
#include "util/jsonout.h"

enum limit_owner {
	LIMIT_OF_CLUSTER,
	LIMIT_OF_PARTITION,
	LIMIT_OF_QOS,
	LIMIT_OF_PARTITION_QOS,
	LIMIT_OF_ASSOCIATION
};

enum limit_scope {
	LIMIT_PER_JOB,
	LIMIT_PER_NODE,
	/* These are shared with other jobs: */
	LIMIT_PER_USER,
	LIMIT_PER_ACCOUNT,
	LIMIT_PER_GROUP
};

enum limit_measure {
	LIMIT_TRES, /* memory is in MB */
	LIMIT_TRES_MINUTES, /* TRES x the time that jobs may yet run */
	LIMIT_TRES_MINUTES_SPENT, /* the same, and what jobs have used up */
	LIMIT_MINUTES,
	LIMIT_MINUTES_SPENT,
	LIMIT_JOBS_RUNNING,
	LIMIT_JOBS_SUBMITTED
};

/* A limit that the request does not meet. */
struct limit {
	const char *name; /* as in slurm.conf or sacctmgr */
	enum limit_owner owner;
	const slurmdb_qos_rec_t *qos; /* the owner, if it is one of these */
	const slurmdb_assoc_rec_t *assoc;
	enum limit_scope scope;
	enum limit_measure measure;
	const char *tres; /* such as "mem" or "gres/gpu"; or NULL */
	bool is_minimum;
	uint64_t value;
	uint64_t asked; /* what Slurm counts at submission */
	uint64_t needed; /* what it counts once it has chosen nodes */
	uint64_t used; /* by other jobs */
	bool never; /* it would not pass with nothing in use */
	bool certain; /* whichever nodes the job is given */
	bool refuses; /* sbatch fails; for EnforcePartLimits=ANY, see below */
};

struct limits {
	const struct cluster_state *cluster;
	struct job_request request;
	struct job_accounting accounting;
	struct job_memory placed; /* on an idle cluster; may have no nodes */
	struct limit *exceeded; /* the gravest first */
	uint32_t count;
	uint64_t most_mb; /* the most that the limits now allow the job */
	uint32_t most_nodes; /* that they allow it, whatever is in use */
	const char *unseen; /* a sentence on what could not be read, or NULL */
	/* Of the limits that are certain: */
	bool never; /* waiting cannot help */
	bool over_now;
	/*
	 * Under EnforcePartLimits=ANY, a partition's own limits refuse a job
	 * only if those of all its partitions do.
	 */
	bool refused;
};

/*
 * request is from job_request_read(). The associations and QOS are loaded
 * only if they bear on the answer. limits_free() the result.
 */
struct limits limits_check(const struct cluster_state *cluster,
			   const struct job_request *request);
void limits_free(struct limits *limits);

/* words.c. xfree() the results, which have no full stop. */

/* Such as: it asks for 7000 MB, and QOS "a" allows 6000 MB. Ask for less */
char *limit_explain(const struct limits *limits, const struct limit *limit);

/* Such as: Ask for --mem=6000M or less */
char *limit_advise(const struct limits *limits, const struct limit *limit);

/* Such as: QOS "a" */
char *limit_owner(const struct limits *limits, const struct limit *limit);

/* Such as "6000 MB", "4 CPUs" or "01:00:00". */
char *limit_amount(const struct limit *limit, uint64_t amount);

/* report.c: every exceeded limit, with the jobs that count under it. */
void limits_print(const struct limits *limits);

/* Adds "limits" and "limits_unseen". */
void limits_add_json(const struct limits *limits, json_object *parent);

/*
 * derivation.c: how Slurm came from what was typed to what it counts, on
 * such a node (or NULL). Prints a line for each step, or adds "request_steps".
 */
void limits_print_derivation(const struct job_request *request,
			     const node_info_t *node);
void limits_add_derivation(const struct job_request *request,
			   const node_info_t *node, json_object *parent);

#endif
