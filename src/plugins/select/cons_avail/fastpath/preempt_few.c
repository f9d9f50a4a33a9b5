/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A start by preemption, among the first few candidates. */

#include "fastpath/preempt_few.h"

/*
 * cons_tres makes no more passes than there are candidates. A shorter list has
 * to have more than the passes that it would make on the whole one.
 */
#define FEWEST_CANDIDATES 32
#define GROWTH 4

static int _keep_a_node(void *job, void *open)
{
	open_nodes_keep_one(open, ((job_record_t *) job)->node_bitmap);
	return 0;
}

static void _take_next(open_nodes_t *open, list_t *head, list_t *rest)
{
	job_record_t *job = list_pop(rest);

	list_append(head, job);
	open_nodes_remove_job(open, job);
	if (job->het_job_list)
		list_for_each(job->het_job_list, _keep_a_node, open);
	else
		_keep_a_node(job, open);
}

/*
 * Put the candidates back in the order in which cons_tres has left them.
 * Slurm's next question goes by that order.
 */
static void _put_back(list_t *head, list_t *rest)
{
	list_t *reversed = list_create(NULL);
	job_record_t *job;

	while ((job = list_pop(head)))
		list_push(reversed, job);
	while ((job = list_pop(reversed)))
		list_push(rest, job);
	FREE_NULL_LIST(reversed);
}

/*
 * Whether to offer all candidates at once. A try that suspends jobs by QOS
 * changes cons_tres's rows, so we must make only one. And with reorder_count,
 * cons_tres may make any number of passes.
 */
static bool _needs_whole_list(void)
{
	return (slurm_conf.preempt_mode & PREEMPT_MODE_GANG) ||
	       xstrcasestr(slurm_conf.sched_params, "reorder_count") ||
	       xstrcasestr(compat_preempt_params(), "reorder_count");
}

extern int preempt_few_ask(open_nodes_t *open, const job_test_t *test)
{
	list_t *head = list_create(NULL), *rest = test->candidates;
	int total = list_count(rest), taken = 0, wanted, rc;
	job_test_t few = *test;

	few.candidates = head;
	for (; (taken < total) && !open_nodes_likely_enough(open); taken++)
		_take_next(open, head, rest);
	wanted = taken + (taken / 2) + FEWEST_CANDIDATES;

	do {
		/*
		 * Once the list is a good part of the whole, take it all. Tries
		 * that fail then cost little in total.
		 */
		if (_needs_whole_list() || (wanted > (total / GROWTH)))
			wanted = total;
		for (; taken < wanted; taken++)
			_take_next(open, head, rest);
		rc = open_nodes_ask(open, &few);
		wanted = taken * GROWTH;
	} while (rc && (taken < total));

	_put_back(head, rest);
	FREE_NULL_LIST(head);
	return rc;
}
