/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which whole nodes cons_tres takes from runs of consecutive ones. */

#include <stdlib.h>

#include "consec_nodes.h"

struct run {
	struct consec_node *nodes;
	int64_t count; /* zero once it has been taken from */
	int64_t cpus;
};

/* What is still missing; each may fall below zero. */
struct missing {
	int64_t nodes;
	int64_t cpus;
	int64_t optional_nodes; /* of those: wanted, but not needed */
};

static size_t _find_runs(struct consec_node *nodes, size_t count,
			 struct run *runs)
{
	size_t found = 0;

	for (size_t i = 0; i < count; i++) {
		if (!i || (nodes[i].index != (nodes[i - 1].index + 1)) ||
		    (nodes[i].weight != nodes[i - 1].weight))
			runs[found++] = (struct run){ .nodes = &nodes[i] };
		runs[found - 1].count++;
		runs[found - 1].cpus += nodes[i].cpus;
	}
	return found;
}

static bool _suffices(const struct run *run, const struct missing *missing)
{
	return (run->cpus >= missing->cpus) &&
	       (run->count >= (missing->nodes - missing->optional_nodes));
}

/* Whether a run displaces an earlier one as the best so far. */
static bool _displaces(const struct run *run, const struct run *best,
		       const struct missing *missing)
{
	if (run->nodes->weight != best->nodes->weight)
		return run->nodes->weight < best->nodes->weight;
	/* As in cons_tres, even if the earlier one suffices by its nodes. */
	if (!_suffices(run, missing))
		return run->cpus > best->cpus;
	return !_suffices(best, missing) || (run->cpus < best->cpus);
}

/* For the last node wanted: the first of the smallest that have the CPUs. */
static struct run _narrow_to_one(struct run run, int64_t cpus)
{
	struct consec_node *best = NULL;

	for (int64_t i = 0; i < run.count; i++)
		if ((run.nodes[i].cpus >= cpus) &&
		    (!best || (run.nodes[i].cpus < best->cpus)))
			best = &run.nodes[i];
	return best ? (struct run){ best, 1, best->cpus } : run;
}

static bool _met(const struct missing *missing)
{
	return (missing->nodes <= 0) && (missing->cpus <= 0);
}

static size_t _take(struct run run, struct missing *missing)
{
	int64_t taken = 0;

	if (missing->nodes <= 1)
		run = _narrow_to_one(run, missing->cpus);
	for (; (taken < run.count) && !_met(missing); taken++) {
		run.nodes[taken].chosen = true;
		missing->nodes--;
		missing->cpus -= run.nodes[taken].cpus;
	}
	return taken;
}

size_t consec_nodes_choose(struct consec_node *nodes, size_t count,
			   struct consec_request demand)
{
	struct missing missing = {
		.nodes = demand.wanted_nodes,
		.cpus = demand.cpus,
		.optional_nodes = demand.wanted_nodes - demand.min_nodes,
	};
	struct run *runs;
	size_t run_count, chosen = 0;

	if (!count || (count < demand.wanted_nodes) ||
	    !(runs = malloc(count * sizeof(*runs))))
		return 0;

	run_count = _find_runs(nodes, count, runs);
	while (!_met(&missing)) {
		struct run *best = NULL;

		for (size_t i = 0; i < run_count; i++)
			if (runs[i].count &&
			    (!best || _displaces(&runs[i], best, &missing)))
				best = &runs[i];
		if (!best)
			break;
		chosen += _take(*best, &missing);
		best->count = 0;
	}

	free(runs);
	return _met(&missing) ? chosen : 0;
}
