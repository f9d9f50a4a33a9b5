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

enum measure {
	AS_USED,
	AS_IF_EVEN,
	MEASURE_COUNT
};

struct edge {
	time_t when;
	enum edge_kind kind;
	uint64_t bytes[MEASURE_COUNT];
};

struct edges {
	struct edge *all;
	size_t count;
	uint64_t nodes; /* of the job */
	uint64_t node_bytes;
};

/* Once a step has ended, its total is the sum of its tasks' peaks. */
static int _add_edges(void *x, void *arg)
{
	const slurmdb_step_rec_t *step = x;
	struct edges *edges = arg;
	uint64_t task =
		accounting_tres(step->stats.tres_usage_in_max, TRES_MEM);
	uint64_t bytes = avail_max(
		accounting_tres(step->stats.tres_usage_in_tot, TRES_MEM), task);
	/* A step on few nodes, such as the batch script, counts on all. */
	uint64_t even =
		avail_mul(
			avail_max(avail_mul(task, MAX(step->ntasks, 1)), bytes),
			edges->nodes) /
		MAX(step->nnodes, 1);
	struct edge *next = &edges->all[edges->count++];

	edges->node_bytes =
		avail_max(edges->node_bytes,
			  avail_max(task, bytes / MAX(step->nnodes, 1)));
	*next = (struct edge){ step->start,
			       STEP_STARTS_AND_ENDS,
			       { bytes, even } };
	if (step->end > step->start) {
		next->kind = STEP_STARTS;
		edges->all[edges->count++] =
			(struct edge){ step->end, STEP_ENDS, { bytes, even } };
	}
	return 0;
}

static int _by_time(const void *x, const void *y)
{
	const struct edge *a = x, *b = y;

	if (a->when != b->when)
		return (a->when > b->when) ? 1 : -1;
	return (int) a->kind - (int) b->kind;
}

/* The most that the steps which overlapped came to, by one measure. */
static uint64_t _most(const struct edges *edges, enum measure measure)
{
	uint64_t running = 0, most = 0;

	for (size_t i = 0; i < edges->count; i++) {
		const struct edge *edge = &edges->all[i];
		uint64_t bytes = edge->bytes[measure];

		if (edge->kind == STEP_ENDS) {
			running = avail_sub(running, bytes);
			continue;
		}
		most = avail_max(most, avail_add(running, bytes));
		if (edge->kind == STEP_STARTS)
			running = avail_add(running, bytes);
	}
	return most;
}

struct peak peak_of_job(const slurmdb_job_rec_t *job)
{
	struct edges edges = {
		.nodes = MAX(accounting_tres(job->tres_alloc_str, TRES_NODE), 1)
	};
	struct peak peak;
	uint64_t most;

	if (!job->steps || !list_count(job->steps))
		return (struct peak){ 0 };
	edges.all = xcalloc(list_count(job->steps), 2 * sizeof(*edges.all));
	list_for_each(job->steps, _add_edges, &edges);
	qsort(edges.all, edges.count, sizeof(*edges.all), _by_time);
	most = _most(&edges, AS_USED);
	peak = (struct peak){
		.total_mb = accounting_mb(most),
		.node_mb = accounting_mb(
			avail_max(edges.node_bytes, most / edges.nodes)),
		.even_mb = accounting_mb(_most(&edges, AS_IF_EVEN)),
	};
	xfree(edges.all);
	return peak;
}
