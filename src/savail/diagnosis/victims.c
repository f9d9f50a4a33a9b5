/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The jobs that have to be preempted for a job, and how long that takes. */

#include "diagnosis/victims.h"

#include <stdlib.h>

#include "model/preemption.h"
#include "slurm/job_id.h"
#include "util/text.h"

struct victim {
	const job_info_t *job;
	uint32_t grace_seconds;
	time_t exempt_until; /* or zero */
	time_t gone; /* at the latest */
};

/* Neither GraceTime nor PreemptExemptTime delays a suspension. */
static struct victim _victim(const struct fit_test *test,
			     const struct occupant *occupant, time_t now)
{
	const job_info_t *job = occupant->job;
	struct victim victim = { .job = job, .gone = now };

	if (preemption_of(test->cluster, &test->request, occupant) !=
	    AVAIL_PREEMPT_REMOVE)
		return victim;
	victim.grace_seconds =
		preemption_grace_seconds(test->cluster, occupant);
	if (job->preemptable_time > now)
		victim.gone = victim.exempt_until = job->preemptable_time;
	victim.gone =
		job->preempt_time ?
			job->end_time :
			MIN(job->end_time, victim.gone + victim.grace_seconds);
	return victim;
}

static struct victim _slowest_on(const struct fit_test *test, uint32_t index,
				 time_t now)
{
	struct victim slowest = { 0 };

	for_each_occupant(occupant, test->node_jobs, index) {
		struct victim next = _victim(test, occupant, now);

		if (preemption_of(test->cluster, &test->request, occupant) &&
		    (!slowest.job || (next.gone > slowest.gone)))
			slowest = next;
	}
	return slowest;
}

/* Those that Slurm is preempting already come first, and then the quickest. */
static int _likeliest_first(const void *x, const void *y)
{
	const struct victim *a = x, *b = y;

	if (!a->job->preempt_time != !b->job->preempt_time)
		return a->job->preempt_time ? -1 : 1;
	return (a->gone > b->gone) - (a->gone < b->gone);
}

/* The victim on the last of the nodes that the job still needs. */
static struct victim _deciding(const struct partition_fit *part_fit, time_t now)
{
	struct victim *all = xcalloc(part_fit->count + 1, sizeof(*all)), found;
	uint32_t count = 0, lacking = part_fit->test.request.min_nodes;

	for (uint32_t i = 0; i < part_fit->count; i++) {
		const struct node_fit *fit = &part_fit->nodes[i];

		if (!fit->causes && (lacking > 1))
			lacking--;
		if (fit->causes == CAUSE_BIT(CAUSE_PREEMPTION)) {
			all[count] =
				_slowest_on(&part_fit->test, fit->index, now);
			count += (all[count].job != NULL);
		}
	}
	qsort(all, count, sizeof(*all), _likeliest_first);
	found = all[count ? (MIN(lacking, count) - 1) : 0];
	xfree(all);
	return found;
}

char *victims_describe(const struct partition_fit *part_fit, time_t *until)
{
	time_t now = part_fit->test.cluster->nodes->last_update;
	struct victim victim = _deciding(part_fit, now);
	char *words, *id;

	*until = (victim.gone > now) ? victim.gone : 0;
	if (!victim.job)
		return xstrdup("other jobs have to be preempted first");
	id = job_id_format(victim.job);
	words = xstrdup_printf("job %s %s", id,
			       victim.job->preempt_time ?
				       "is being preempted" :
				       "has to be preempted first");
	xfree(id);
	if (!*until)
		return words;
	if (victim.exempt_until)
		xstrfmtcat(
			words,
			", and is exempt from that until %s (PreemptExemptTime)",
			text_moment(victim.exempt_until).text);
	if (victim.grace_seconds)
		xstrfmtcat(words, ", %s a GraceTime of %u seconds",
			   victim.exempt_until ? "with" : "and has",
			   victim.grace_seconds);
	xstrfmtcat(words,
		   ". It can start when that job ends, by %s at the latest",
		   text_moment(victim.gone).text);
	return words;
}

static bool _is_or_would_be_suspended(const struct fit_test *test,
				      const struct occupant *occupant)
{
	return IS_JOB_SUSPENDED(occupant->job) ||
	       (preemption_of(test->cluster, &test->request, occupant) ==
		AVAIL_PREEMPT_SUSPEND);
}

void victims_add_obstacles(char **words, const struct partition_fit *part_fit)
{
	const struct fit_test *test = &part_fit->test;
	const struct occupant *spared = NULL;
	bool suspended = false;

	for (uint32_t i = 0; i < part_fit->count; i++) {
		const struct node_fit *fit = &part_fit->nodes[i];

		if (!fit->causes || (fit->causes & ~CAUSES_BUSY))
			continue;
		for_each_occupant(occupant, test->node_jobs, fit->index) {
			if (preemption_lacks_gang(test->cluster, &test->request,
						  occupant))
				spared = occupant;
			if (!suspended &&
			    (fit->causes & CAUSE_BIT(CAUSE_MEMORY_ALLOCATED)))
				suspended = _is_or_would_be_suspended(test,
								      occupant);
		}
	}

	if (!preemption_is_known(test->cluster))
		xstrcat(*words,
			". savail cannot tell which jobs its QOS may preempt");
	if (suspended && (part_fit->cause == CAUSE_MEMORY_ALLOCATED))
		xstrcat(*words, ". A suspended job keeps its memory");
	if (spared)
		xstrfmtcat(
			*words,
			". It preempts nothing in partition %s, as SUSPEND needs GANG: see suspend-without-gang in \"savail check\"",
			spared->job->partition);
}
