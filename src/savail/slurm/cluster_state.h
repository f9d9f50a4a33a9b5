/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cluster at one moment, and the rules that size its jobs' memory. */

#ifndef SAVAIL_SURVEY_H
#define SAVAIL_SURVEY_H

#include "avail_options.h"
#include "util/compat.h"

/* One of the plugin's policies, or none of them. */
enum regime {
	REGIME_REQUESTED = AVAIL_POLICY_REQUESTED,
	REGIME_STRICT = AVAIL_POLICY_STRICT,
	REGIME_CAPPED = AVAIL_POLICY_CAPPED,
	REGIME_CONS_TRES = AVAIL_POLICY_COUNT,
	REGIME_COUNT
};

struct survey {
	slurm_conf_t *config;
	partition_info_msg_t *partitions;
	node_info_msg_t *nodes;
	job_info_msg_t *jobs;
	assoc_mgr_info_msg_t *accounting; /* NULL until preemption_load() */
	enum regime in_force; /* REGIME_CONS_TRES under cons_avail_observe */
	bool observing;
};

/* Visit the nodes in one of Slurm's lists of index ranges, or in NULL. */
#define for_each_index(index, ranges)                                      \
	for (const int32_t *_range = (ranges); _range && (_range[0] >= 0); \
	     _range += 2)                                                  \
		for (uint32_t index = _range[0];                           \
		     (index) <= (uint32_t) _range[1]; (index)++)

/* Makes four requests, or dies. The replies are left to the exit. */
struct survey survey_take(void);

/* NULL for a hole, and for a node that is hidden or newer than the reply. */
const node_info_t *survey_node(const struct survey *survey, uint32_t index);

/* Slurm may hide FUTURE nodes, and CLOUD nodes that are powered down. */
uint32_t survey_hidden_nodes(const struct survey *survey,
			     const partition_info_t *partition);

/*
 * The next known partition in a comma-separated list, or NULL at its end.
 * Moves *names past it.
 */
const partition_info_t *survey_next_partition(const struct survey *survey,
					      const char **names);

/* "cons_tres", or the policy's name. */
const char *regime_name(enum regime regime);

/* What is in force as slurm.conf says it. xfree() the result. */
char *survey_describe_rules(const struct survey *survey);

#endif
