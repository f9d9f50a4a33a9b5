/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What savail status finds on the cluster. Memory is in MB. */

#ifndef SAVAIL_STATUS_SURVEY_H
#define SAVAIL_STATUS_SURVEY_H

#include "cmd/status/mode.h"
#include "diagnosis/held_jobs.h"
#include "model/node_rows.h"

/* Something that should be true of no node. */
enum node_fault {
	NODE_OVER_MEMORY,
	NODE_HAS_LOST_MEMORY,
	NODE_READING_OLD,
	NODE_FAULT_COUNT
};

struct faulty_nodes {
	const struct node_row **rows;
	uint32_t count;
};

struct survey {
	struct cluster_state cluster;
	struct mode_finding mode;
	/* Running jobs, and how many hold less or more than under cons_tres: */
	uint64_t running, hold_less, hold_more;
	struct faulty_nodes nodes[NODE_FAULT_COUNT];
	uint64_t lost_mb;
	const job_info_t **sharing; /* exclusive jobs with another on a node */
	uint32_t sharing_count;
	struct job_list held; /* with BadConstraints, though they would fit */
	bool jobs_hidden; /* by PrivateData */
};

/* The result is left to the exit. */
void survey_take(struct survey *survey);

bool survey_needs_attention(const struct survey *survey);

#endif
