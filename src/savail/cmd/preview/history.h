/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Accounting's ended jobs, replayed under each policy and added up. */

#ifndef SAVAIL_HISTORY_H
#define SAVAIL_HISTORY_H

#include "cmd/preview/totals.h"
#include "slurm/billing.h"
#include "util/exit_status.h"

/* Counts of jobs follow those of enum change. */
enum outcome {
	/* Of the jobs that hold less: */
	OUTCOME_KILLED = CHANGE_COUNT, /* less than it used, or a step needs */
	OUTCOME_MAY_BE_KILLED, /* by its page cache, or on one of its nodes */
	OUTCOME_NO_PEAK, /* it has no peak to go by */
	OUTCOME_UNCERTAIN, /* only by the worse reading of its request */
	OUTCOME_COUNT
};

/* Of a user, a partition, or all. */
struct history_total {
	char *name;
	uint32_t uid;
	uint64_t jobs;
	uint64_t outcomes[AVAIL_POLICY_COUNT][OUTCOME_COUNT];
	uint64_t billed_now; /* billing x seconds */
	uint64_t billed[AVAIL_POLICY_COUNT];
};

struct history_partition {
	struct history_total total;
	struct billing billing;
	uint32_t *billed_ids; /* of each weight's TRES, in accounting */
};

/* A job that some policy would have killed, or may have. */
struct killed_job {
	char *id;
	const char *user, *partition;
	uint64_t peak_mb;
	struct holdings holdings;
	bool killed[AVAIL_POLICY_COUNT], may_be_killed[AVAIL_POLICY_COUNT];
	bool uncertain;
};

struct history {
	const struct cluster_state *cluster;
	time_t since;
	struct history_total all;
	struct history_total **users; /* sorted by uid */
	uint32_t user_count;
	struct history_partition *partitions; /* as in the cluster */
	struct killed_job *killed;
	size_t killed_count;
	uint64_t no_peak, whole_node, whole_node_inferred, tasks_assumed;
	uint64_t left_out;
	bool is_private;
};

/* history.c. Needs accounting_connect(); the result is left to the exit. */
void history_replay(struct history *history);

/* The policy that frees the most and surely harms no job; else capped. */
enum avail_policy history_safe_policy(const struct history_total *total);

/* A sentence on what would make the uncertain requests certain. */
const char *history_certainty_advice(const struct history *history);

/* Those policies as a value for SchedulerParameters. xfree() the result. */
char *history_parameters(const struct history *history);

/* history_report.c */
void history_print_text(const struct history *history);
void history_print_json(const struct history *history);

#endif
