/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Preempting few jobs.
 *
 * The jobs in the way are in Slurm's order of preemption, and a "run" is the
 * first so many of them. Find the shortest run whose preemption makes room. Its
 * last job must go, or a shorter run would have done. Then search again among
 * the jobs before it.
 */

#include "exclusive/sparing.h"
#include "slurm/nodes.h"

/* These bound the time spent under the controller's locks. */
#define MAX_ROUNDS 4
#define MAX_QUESTIONS 32

typedef struct {
	const job_test_t *test;
	const conflict_t *conflicts;
	sparing_ask_t ask;
	uint32_t enough; /* the shortest run that is known to make room */
	bitstr_t *offer; /* the open nodes, less those of the jobs spared */
	bitstr_t *chosen; /* by the last question that succeeded */
	bool answered; /* the test still holds that answer */
	int questions;
} search_t;

/* Taking the nodes of a job that is suspended already does it no harm. */
static bool _is_harmed(const conflict_t *conflict)
{
	return (conflict->action == AVAIL_CONFLICT_REMOVE) ||
	       ((conflict->action == AVAIL_CONFLICT_SUSPEND) &&
		IS_JOB_RUNNING(conflict->job));
}

/* Spare the jobs at the end of the run that the answer does not touch. */
static void _shorten_run(search_t *search)
{
	for (; search->enough; search->enough--) {
		const conflict_t *last = &search->conflicts[search->enough - 1];

		if (!_is_harmed(last))
			continue;
		if (bit_overlap_any(last->job->node_bitmap, search->chosen))
			return;
		bit_and_not(search->offer, last->job->node_bitmap);
	}
}

/*
 * The shortest run that could make room, by counting alone. A shorter one
 * leaves too few nodes or CPUs, or keeps a node that the job requires.
 */
static uint32_t _shortest_possible(const search_t *search)
{
	const job_details_t *details = search->test->job->details;
	bitstr_t *required = details->req_node_bitmap;
	bitstr_t *left = bit_copy(search->offer);
	int64_t spare_nodes = -(int64_t) search->test->min_nodes;
	int64_t spare_cpus =
		details->overcommit ? 0 : -(int64_t) details->min_cpus;
	uint32_t run;

	for_each_node(index, left) {
		spare_nodes++;
		spare_cpus += node_record_table_ptr[index]->cpus;
	}
	for (run = search->enough; run; run--) {
		const conflict_t *last = &search->conflicts[run - 1];

		if (!_is_harmed(last))
			continue;
		for_each_node(index, last->job->node_bitmap) {
			if (!bit_test(left, index))
				continue;
			bit_clear(left, index);
			spare_nodes--;
			spare_cpus -= node_record_table_ptr[index]->cpus;
		}
		if ((spare_nodes < 0) || (spare_cpus < 0) ||
		    (required &&
		     bit_overlap_any(required, last->job->node_bitmap)))
			break;
	}
	FREE_NULL_BITMAP(left);
	return run;
}

static bool _makes_room(search_t *search, uint32_t run)
{
	bitstr_t *nodes = bit_copy(search->offer);

	for (uint32_t i = run; i < search->enough; i++)
		if (_is_harmed(&search->conflicts[i]))
			bit_and_not(nodes,
				    search->conflicts[i].job->node_bitmap);
	search->questions++;
	search->answered = !search->ask(search->test, nodes);
	if (search->answered) {
		bit_copybits(search->offer, nodes);
		bit_copybits(search->chosen, search->test->nodes);
		search->enough = run;
		_shorten_run(search);
	}
	FREE_NULL_BITMAP(nodes);
	return search->answered;
}

static void _find_shortest_run(search_t *search, bool likely_shortest)
{
	uint32_t least = _shortest_possible(search), low = least;

	while ((low < search->enough) && (search->questions < MAX_QUESTIONS)) {
		/*
		 * Try short runs first. They usually do, and cons_tres answers
		 * them faster.
		 */
		uint32_t run = MIN((low + search->enough) / 2, low * 2 - least);

		if (likely_shortest)
			run = search->enough - 1;
		likely_shortest = false;
		if (!_makes_room(search, run))
			low = run + 1;
	}
}

extern int sparing_improve(const job_test_t *test, bitstr_t *open,
			   const conflicts_t *conflicts, sparing_ask_t ask)
{
	search_t search = {
		.test = test,
		.conflicts = conflicts->items,
		.ask = ask,
		.enough = conflicts->count,
		.offer = bit_copy(open),
		.chosen = bit_copy(test->nodes),
		.answered = true,
	};
	int rc = SLURM_SUCCESS;

	_shorten_run(&search);
	for (int round = 0; search.enough && (round < MAX_ROUNDS); round++) {
		_find_shortest_run(&search, round > 0);
		/* The last job is needed, so its nodes stay on offer. */
		if (search.enough)
			search.enough--;
		_shorten_run(&search);
	}

	/* cons_tres can refuse nodes that it chose from a wider offer. */
	if (!search.answered && ask(test, search.offer))
		rc = ask(test, open);
	FREE_NULL_BITMAP(search.offer);
	FREE_NULL_BITMAP(search.chosen);
	return rc;
}
