/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job that has started holds, and what each regime would give it. */

#ifndef SAVAIL_HOLDING_H
#define SAVAIL_HOLDING_H

#include "fit/job_request.h"

/* The job's nodes in order, sized under one regime. */
struct holding {
	uint32_t count; /* zero if some node is unknown */
	const node_info_t **nodes;
	struct avail_share *shares;
	const uint64_t *held_mb; /* what it really holds */
	enum avail_rule rule;
	bool fits;
	bool matches; /* every hold_mb is what it really holds */
	uint64_t total_mb; /* the sum of hold_mb */
};

/* demand is from demand_read(). */
struct holding holding_size(const struct survey *survey,
			    const struct demand *demand, enum regime regime);

/*
 * A regime that accounts for what the job holds, the one in force if that
 * does, or else REGIME_COUNT.
 */
enum regime holding_origin(const struct survey *survey,
			   const struct demand *demand);

uint64_t holding_total_mb(const job_info_t *job);

void holding_free(struct holding *holding);

#endif
