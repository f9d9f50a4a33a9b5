/* SPDX-License-Identifier: GPL-2.0-or-later */
/* When a limit is what a pending job waits for. */

#include "cmd/why/limits.h"

static struct limits _check(const struct partition_fit *part_fit)
{
	const struct fit_test *test = &part_fit->test;
	struct job_request request = job_request_read(
		test->cluster, test->request.job, test->request.partition);

	return limits_check(test->cluster, &request);
}

bool why_limits_bar(const struct partition_fit *part_fit)
{
	struct limits limits = _check(part_fit);

	limits_free(&limits);
	return limits.never;
}

/* Whether Slurm itself blames a limit of the kind that savail weighs. */
static bool _slurm_blames(const job_info_t *job, const struct limit *limit)
{
	const char *reason = compat_job_reason(job);

	if (limit->assoc)
		return !strncmp(reason, "Assoc", 5);
	if (limit->qos)
		return (!strncmp(reason, "QOS", 3) &&
			(job->state_reason != WAIT_QOS) &&
			(job->state_reason != WAIT_QOS_THRES)) ||
		       xstrstr(reason, "PerAcc");
	return (job->state_reason == WAIT_PART_CONFIG) ||
	       (job->state_reason == WAIT_PART_NODE_LIMIT) ||
	       (job->state_reason == WAIT_PART_TIME_LIMIT) ||
	       (job->state_reason == WAIT_PN_MEM_LIMIT);
}

/* Slurm tests most limits only once it has found nodes for the job. */
static bool _is_the_cause(const struct answer *answer,
			  const struct limit *limit)
{
	switch (answer->cause) {
	case CAUSE_HELD:
	case CAUSE_DEPENDENCY:
	case CAUSE_BEGIN_TIME:
	case CAUSE_PARTITION:
		return false;
	default:
		break;
	}
	if (_slurm_blames(answer->limits.request.job, limit))
		return true;
	if (!limit->certain)
		return false;
	return limit->never || ((answer->part_fit.cause == CAUSE_AVAILABLE) &&
				(answer->cause != CAUSE_LIMIT));
}

static char *_verdict(const struct limits *limits, const struct limit *limit)
{
	const job_info_t *job = limits->request.job;

	if (!limit->never)
		return xstrdup("waits under a limit");
	if (strchr(job->partition, ','))
		return xstrdup_printf("cannot start in partition \"%s\"",
				      limits->request.partition->name);
	if (xstrchr(job->qos, ','))
		return xstrdup("cannot start under its first QOS");
	if (limit->certain || (limit->needed == limit->asked))
		return xstrdup("can never start");
	return xstrdup("cannot start on the nodes that Slurm tries first");
}

/* Slurm names a kind of limit, and savail may not read the limit itself. */
static void _say_hidden(struct answer *answer)
{
	const struct limits *limits = &answer->limits;
	const job_info_t *job = limits->request.job;
	const char *reason = compat_job_reason(job);
	bool of_association = !strncmp(reason, "Assoc", 5);

	if (!limits->unseen || (answer->cause != CAUSE_LIMIT) ||
	    (!of_association &&
	     (limits->accounting.info || (strncmp(reason, "QOS", 3) != 0))))
		return;
	xfree(answer->words);
	answer->words = xstrdup_printf(
		"is held back by a limit that is hidden from you (%s), of %s. "
		"An administrator can see whether waiting will help",
		reason,
		of_association ? "its account or one above that" :
				 "its QOS or its partition's");
}

void why_limits(struct answer *answer)
{
	const struct limits *limits = &answer->limits;

	answer->limits = _check(&answer->part_fit);
	for (uint32_t i = 0; i < limits->count; i++) {
		const struct limit *limit = &limits->exceeded[i];
		char *figures, *advice;

		if (!_is_the_cause(answer, limit))
			continue;
		figures = limit_describe(limits, limit);
		advice = limit_advise(limits, limit);
		xfree(answer->words);
		answer->cause = CAUSE_LIMIT;
		answer->words = _verdict(limits, limit);
		xstrfmtcat(answer->words, ": %s. %s", figures, advice);
		xfree(figures);
		xfree(advice);
		return;
	}
	_say_hidden(answer);
}

static const node_info_t *_first_node(const struct limits *limits)
{
	return limits->placed.count ? limits->placed.nodes[0] : NULL;
}

void why_limits_print(const struct answer *answer)
{
	const struct limits *limits = &answer->limits;

	limits_print_derivation(&limits->request, _first_node(limits));
	limits_print(limits);
}

void why_limits_add_json(const struct answer *answer, json_object *root)
{
	const struct limits *limits = &answer->limits;

	limits_add_derivation(&limits->request, _first_node(limits), root);
	limits_add_json(limits, root);
}
