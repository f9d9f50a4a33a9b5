/* SPDX-License-Identifier: GPL-2.0-or-later */
/* cons_avail_observe: let cons_tres decide, and log where we would differ. */

#include <ctype.h>

#include "exclusive/conflicts.h"
#include "memory/acct_limits.h"
#include "memory/memory.h"
#include "memory/overalloc.h"
#include "observe.h"
#include "slurm/allocation.h"
#include "slurm/nodes.h"
#include "slurm/request.h"
#include "slurm/settings.h"
#include "slurm/shrink.h"

#define PREFIX "cons_avail_observe: "

#define QUIET_SECONDS 600
#define REMEMBERED_JOBS 4096

/*
 * When a waiting job was last logged. Jobs whose ids fall in one slot share an
 * entry, so a line about one delays the next line about the other.
 */
static time_t mentions[REMEMBERED_JOBS];

/*
 * A limit can still stop a job that has nodes, so its line waits here until
 * observe_start() sees it start.
 */
static const job_record_t *placed_job;
static char *placed_text;

/*
 * The user is logged as a number, because looking up a name could stall the
 * controller under its locks. Without accounting, the account is any text that
 * the user gave.
 */
static char *_owner(const job_record_t *job)
{
	char *owner;
	char *account = xstrdup(job->account ? job->account : "(null)");

	for (char *at = account; *at; at++)
		if ((*at == ' ') || iscntrl((unsigned char) *at))
			*at = '?';
	owner = xstrdup_printf(
		"UserId=%u Account=%s Partition=%s", job->user_id, account,
		job->part_ptr ? job->part_ptr->name : job->partition);
	xfree(account);
	return owner;
}

static void _log(const job_record_t *job, const char *text)
{
	char *owner = _owner(job);

	info(PREFIX "%pJ %s %s", job, text, owner);
	xfree(owner);
}

static void _add(char **text, const char *topic)
{
	xstrfmtcat(*text, "%s%s: ", *text ? "; " : "", topic);
}

static void _compare_holds(const job_test_t *test, char **text)
{
	const job_resources_t *resources = test->job->job_resrcs;
	allocation_t allocation = allocation_read(test);
	bool fits = avail_size(test->request, allocation.shares,
			       allocation.count, AVAIL_MAY_TRIM);
	uint64_t theirs = 0, ours = 0;

	for (uint32_t i = 0; i < allocation.count; i++) {
		theirs = avail_add(theirs, resources->memory_allocated[i]);
		ours = avail_add(ours, allocation.shares[i].hold_mb);
	}
	if (fits && (ours != theirs)) {
		_add(text, "memory");
		xstrfmtcat(*text,
			   "would hold %" PRIu64 " MB instead of %" PRIu64
			   " MB",
			   ours, theirs);
	}
	allocation_free(&allocation);
}

static void _compare_memory(const job_test_t *test, char **text)
{
	enum avail_rule rule = avail_rule(test->request);
	node_record_t *overallocated;

	if (settings_count_losses())
		shrink_nodes(test->nodes, time(NULL));
	overallocated = overalloc_find_node(test->job);
	if (rule != AVAIL_RULE_CONS_TRES)
		_compare_holds(test, text);
	if (overallocated) {
		_add(text, "memory");
		xstrfmtcat(*text, "would not be given more than node %s has",
			   overallocated->name);
		if (shrink_taken_mb(overallocated))
			xstrfmtcat(*text, ", as it has lost %" PRIu64 " MB",
				   shrink_taken_mb(overallocated));
	}
	shrink_restore();
}

static void _compare_limits(const job_test_t *test, char **text)
{
	enum avail_rule rule = avail_rule(test->request);
	uint64_t mb;

	if ((rule == AVAIL_RULE_CONS_TRES) || !acct_limits_enforced(test->job))
		return;
	if (acct_limits_stop_only_cons_tres(test)) {
		_add(text, "admission");
		xstrcat(*text, "would be within the limit that holds it back");
	} else if ((rule == AVAIL_RULE_NODE) &&
		   acct_limits_want_smaller(test, &mb)) {
		_add(text, "admission");
		xstrfmtcat(*text,
			   "would look for nodes of up to %" PRIu64
			   " MB, to meet its limits",
			   mb);
	}
}

static void _compare_sharing(const job_test_t *test, char **text)
{
	const conflict_t *blocking, *removed;
	conflicts_t conflicts;

	if (!conflicts_possible(test->job, test->nodes, NULL))
		return;
	conflicts = conflicts_find(test->job, test->nodes, test->candidates);
	blocking =
		conflicts_first(&conflicts, AVAIL_CONFLICT_BLOCK, test->nodes);
	removed =
		conflicts_first(&conflicts, AVAIL_CONFLICT_REMOVE, test->nodes);
	if (blocking || removed) {
		_add(text, "exclusivity");
		xstrfmtcat(*text,
			   blocking ? "would not start beside JobId=%u" :
				      "would first preempt JobId=%u",
			   (blocking ? blocking : removed)->job->job_id);
	}
	conflicts_free(&conflicts);
}

/* A probe leaves no trace in the job or the nodes. */
static bool _would_fit(const job_test_t *test, bitstr_t *offered)
{
	bitstr_t *nodes = bit_copy(offered);
	bool fits = job_test_probe(test, nodes, memory_test);

	FREE_NULL_BITMAP(nodes);
	return fits;
}

static void _compare_admission(const job_test_t *test, bitstr_t *offered,
			       bool admitted, char **text)
{
	if (_would_fit(test, offered) == admitted)
		return;
	_add(text, "admission");
	xstrcat(*text,
		admitted ?
			"would be refused, as it fits on none of the nodes" :
			"would be accepted, where cons_tres finds no nodes with the memory");
}

static void _compare_idle_nodes(const job_test_t *test, bitstr_t *offered,
				char **text)
{
	for_each_node(index, offered)
		if (!bit_test(idle_node_bitmap, index) ||
		    node_allocated_mb(node_record_table_ptr[index]))
			bit_clear(offered, index);

	if (_would_fit(test, offered) &&
	    !job_test_probe(test, offered, job_test_forward)) {
		_add(text, "admission");
		xstrcat(*text,
			"would fit on idle nodes that cons_tres finds too small");
	}
}

/*
 * Why the job would wait less or more than under cons_tres, or NULL if it would
 * not. Free with xfree().
 */
static char *_compare_waiting(const job_test_t *test, bitstr_t *offered, int rc)
{
	char *text = NULL;

	if (!test->request->counts_memory)
		return NULL;
	if (!rc && test->job->job_resrcs)
		_compare_limits(test, &text);
	else if (!test->request->whole_node &&
		 (test->request->unit != AVAIL_PER_GPU) &&
		 !test->request->replaced_mb_per_gpu)
		return NULL;
	else if (test->mode == SELECT_MODE_TEST_ONLY)
		_compare_admission(test, offered, !rc, &text);
	else if (rc && (test->mode == SELECT_MODE_RUN_NOW))
		_compare_idle_nodes(test, offered, &text);
	return text;
}

extern void observe_forget(void)
{
	placed_job = NULL;
	xfree(placed_text);
}

extern int observe_test(const job_test_t *question)
{
	struct avail_request request = request_read(question->job);
	time_t *mention = &mentions[question->job->job_id % REMEMBERED_JOBS];
	bitstr_t *offered = bit_copy(question->nodes);
	job_test_t test = *question;
	int rc = job_test_forward(question);
	char *text = NULL;

	test.request = &request;
	observe_forget();
	if (!rc && test.job->job_resrcs) {
		placed_job = test.job;
		if (request.counts_memory && (test.mode == SELECT_MODE_RUN_NOW))
			_compare_memory(&test, &placed_text);
		_compare_sharing(&test, &placed_text);
	}

	if (((time(NULL) - *mention) >= QUIET_SECONDS) &&
	    (text = _compare_waiting(&test, offered, rc))) {
		_log(test.job, text);
		*mention = time(NULL);
	}
	xfree(text);
	FREE_NULL_BITMAP(offered);
	return rc;
}

extern void observe_start(job_record_t *job)
{
	if ((job == placed_job) && placed_text)
		_log(job, placed_text);
	observe_forget();
}

extern void observe_resume(job_record_t *job, job_record_t *blocker)
{
	char *owner = _owner(job);

	info(PREFIX "%pJ exclusivity: would not resume beside %pJ %s", job,
	     blocker, owner);
	xfree(owner);
}
