/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The most memory that an ended job used, by accounting's samples. */

#include "slurm/peak.h"

#include <stdlib.h>

#include "avail_math.h"
#include "slurm/accounting.h"

/* At one second, a step ends before the next starts. */
enum edge_kind {
	STEP_ENDS,
	STEP_STARTS,
	STEP_STARTS_AND_ENDS
};

struct edge {
	time_t when;
	enum edge_kind kind;
	uint64_t amount;
};

/* What each step used, in bytes. */
struct uses {
	struct peak_span *as_used, *as_if_even;
	size_t count;
	uint64_t nodes; /* of the job */
	uint64_t node_bytes;
};

static int _by_time(const void *x, const void *y)
{
	const struct edge *a = x, *b = y;

	if (a->when != b->when)
		return (a->when > b->when) ? 1 : -1;
	return (int) a->kind - (int) b->kind;
}

uint64_t peak_at_once(const struct peak_span *spans, size_t count)
{
	struct edge *edges = xcalloc(count + 1, 2 * sizeof(*edges));
	struct edge *end = edges;
	uint64_t running = 0, most = 0;

	for (const struct peak_span *span = spans; span < (spans + count);
	     span++) {
		bool lasts = (span->end > span->start);

		*end++ = (struct edge){ span->start,
					lasts ? STEP_STARTS :
						STEP_STARTS_AND_ENDS,
					span->amount };
		if (lasts)
			*end++ = (struct edge){ span->end, STEP_ENDS,
						span->amount };
	}
	qsort(edges, end - edges, sizeof(*edges), _by_time);
	for (const struct edge *edge = edges; edge < end; edge++) {
		if (edge->kind == STEP_ENDS) {
			running = avail_sub(running, edge->amount);
			continue;
		}
		most = avail_max(most, avail_add(running, edge->amount));
		if (edge->kind == STEP_STARTS)
			running = avail_add(running, edge->amount);
	}
	xfree(edges);
	return most;
}

/* Once a step has ended, its total is the sum of its tasks' peaks. */
static int _add_use(void *x, void *arg)
{
	const slurmdb_step_rec_t *step = x;
	struct uses *uses = arg;
	uint64_t task =
		accounting_tres(step->stats.tres_usage_in_max, TRES_MEM);
	uint64_t bytes = avail_max(
		accounting_tres(step->stats.tres_usage_in_tot, TRES_MEM), task);
	/* A step on few nodes, such as the batch script, counts on all. */
	uint64_t even =
		avail_mul(
			avail_max(avail_mul(task, MAX(step->ntasks, 1)), bytes),
			uses->nodes) /
		MAX(step->nnodes, 1);

	uses->node_bytes =
		avail_max(uses->node_bytes,
			  avail_max(task, bytes / MAX(step->nnodes, 1)));
	uses->as_used[uses->count] =
		(struct peak_span){ step->start, step->end, bytes };
	uses->as_if_even[uses->count++] =
		(struct peak_span){ step->start, step->end, even };
	return 0;
}

bool peak_is_sampled(const slurm_conf_t *config, const slurmdb_job_rec_t *job)
{
	long seconds = accounting_sampling_seconds(config);

	return seconds && (job->elapsed > seconds);
}

struct peak peak_of_job(const slurmdb_job_rec_t *job)
{
	size_t count = job->steps ? list_count(job->steps) : 0;
	struct uses uses = {
		.nodes = MAX(accounting_tres(job->tres_alloc_str, TRES_NODE), 1)
	};
	struct peak peak;
	uint64_t most;

	if (!count)
		return (struct peak){ 0 };
	uses.as_used = xcalloc(count, 2 * sizeof(*uses.as_used));
	uses.as_if_even = uses.as_used + count;
	list_for_each(job->steps, _add_use, &uses);
	most = peak_at_once(uses.as_used, count);
	peak = (struct peak){
		.total_mb = accounting_mb(most),
		.node_mb = accounting_mb(
			avail_max(uses.node_bytes, most / uses.nodes)),
		.even_mb = accounting_mb(peak_at_once(uses.as_if_even, count)),
	};
	xfree(uses.as_used);
	return peak;
}
