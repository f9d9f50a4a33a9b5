/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The words for an exceeded limit, and for what to change. */

#include "avail_math.h"
#include "limits/need.h"

static bool _is(const struct limit *limit, const char *tres)
{
	return !xstrcmp(limit->tres, tres);
}

static const char *_unit(const struct limit *limit)
{
	if (!limit->tres)
		return "job";
	if (_is(limit, "mem"))
		return "MB";
	if (_is(limit, "cpu"))
		return "CPU";
	if (_is(limit, "gres/gpu"))
		return "GPU";
	return _is(limit, "billing") ? "billing unit" : limit->tres;
}

static char *_time(uint64_t minutes)
{
	char text[32];

	slurm_mins2time_str(avail_min(minutes, INFINITE), text, sizeof(text));
	return xstrdup(text);
}

char *limit_amount(const struct limit *limit, uint64_t amount)
{
	const char *unit = _unit(limit);
	bool plural = (amount != 1) && !_is(limit, "mem") && !strchr(unit, '/');

	switch (limit->measure) {
	case LIMIT_MINUTES:
	case LIMIT_MINUTES_SPENT:
		return _time(amount);
	case LIMIT_TRES_MINUTES:
	case LIMIT_TRES_MINUTES_SPENT:
		return xstrdup_printf("%" PRIu64 " %s-minute%s", amount, unit,
				      (amount == 1) ? "" : "s");
	default:
		return xstrdup_printf("%" PRIu64 " %s%s", amount, unit,
				      plural ? "s" : "");
	}
}

char *limit_owner(const struct limits *limits, const struct limit *limit)
{
	switch (limit->owner) {
	case LIMIT_OF_CLUSTER:
		return xstrdup("the cluster");
	case LIMIT_OF_PARTITION:
		return xstrdup_printf("partition \"%s\"",
				      limits->request.partition->name);
	case LIMIT_OF_QOS:
		return xstrdup_printf("QOS \"%s\"", limit->qos->name);
	case LIMIT_OF_PARTITION_QOS:
		return xstrdup_printf("the partition's QOS \"%s\"",
				      limit->qos->name);
	default:
		if (limit->assoc->user)
			return xstrdup_printf(
				"the association of %s with account \"%s\"",
				limit->assoc->user, limit->assoc->acct);
		return xstrdup_printf("account \"%s\"", limit->assoc->acct);
	}
}

/* Why the job counts for more than it asked. */
static void _add_reckoning(char **text, const struct limits *limits,
			   const struct limit *limit)
{
	const struct avail_request *sizing = &limits->request.sizing;
	const struct job_memory *placed = &limits->placed;
	bool by_cpu = _is(limit, "mem") && (sizing->unit == AVAIL_PER_CPU) &&
		      sizing->mb && !(limit->needed % sizing->mb) &&
		      (limit->needed > sizing->mb);
	const char *as = NULL;

	if (limit->measure != LIMIT_TRES)
		return;
	if (!strcmp(limit->name, "MaxMemPerNode") &&
	    (sizing->unit == AVAIL_PER_GPU)) {
		xstrcat(*text,
			" (the default, which Slurm checks in place of --mem-per-gpu)");
		return;
	}
	if (_is(limit, "mem") && !sizing->mb) {
		xstrcat(*text, " (all of its nodes' memory)");
		return;
	}
	if ((limit->needed > limit->asked) && !_is(limit, "node")) {
		if (sizing->whole_node)
			as = "it is exclusive";
		else if (sizing->whole_cores && placed->count &&
			 (placed->shares[0].cpus_per_core > 1) &&
			 (by_cpu || _is(limit, "cpu")))
			as = "it gets whole cores";
	}
	if (!strcmp(limit->name, "MaxNodes") &&
	    (limit->needed > limits->request.min_nodes) &&
	    (limits->request.job->bitflags & COMPAT_IMPLICIT_MAX_NODES))
		as = "it has no --nodes, and Slurm allows for a node for each task";
	if (by_cpu)
		xstrfmtcat(*text, " (%" PRIu64 " MB x %" PRIu64 " CPUs%s%s)",
			   sizing->mb, limit->needed / sizing->mb,
			   as ? ", as " : "", as ? as : "");
	else if (as)
		xstrfmtcat(*text, " (as %s)", as);
}

static const char *_whom(const struct limit *limit)
{
	if (limit->assoc && (limit->scope >= LIMIT_PER_USER))
		return "";
	if (limit->scope == LIMIT_PER_USER)
		return "each user ";
	if (limit->scope == LIMIT_PER_ACCOUNT)
		return "each account ";
	return (limit->scope == LIMIT_PER_JOB) ? "each job " : "";
}

static char *_allowance(const struct limits *limits, const struct limit *limit)
{
	char *text = limit_owner(limits, limit);
	char *value = limit_amount(limit, limit->value);

	if (limit->is_minimum)
		xstrfmtcat(text, " wants at least %s", value);
	else if (!strcmp(limit->name, "TotalNodes"))
		xstrfmtcat(text, " has %s", value);
	else
		xstrfmtcat(text, " allows %s%s%s", _whom(limit), value,
			   (limit->scope == LIMIT_PER_GROUP) ? " in all" : "");
	xstrfmtcat(text, " (%s)", limit->name);
	xfree(value);
	return text;
}

char *limit_explain(const struct limits *limits, const struct limit *limit)
{
	bool spent = (limit->measure == LIMIT_MINUTES_SPENT) ||
		     (limit->measure == LIMIT_TRES_MINUTES_SPENT);
	char *allowance = _allowance(limits, limit);
	char *needed = limit_amount(limit, limit->needed);
	char *used = limit_amount(limit, limit->used);
	char *advice = limit_advise(limits, limit);
	const char *verb = "asks for";
	char *text = NULL;

	if (limit->needed != limit->asked)
		verb = (limit->qos || limit->assoc) ? "would hold" :
						      "counts for";
	if (limit->measure < LIMIT_JOBS_RUNNING) {
		xstrfmtcat(text, "it %s %s%s", verb, needed,
			   (limit->scope == LIMIT_PER_NODE) ? " on a node" :
							      "");
		_add_reckoning(&text, limits, limit);
		xstrcat(text, ", and ");
	}
	xstrcat(text, allowance);
	if (!limit->never)
		xstrfmtcat(text, ", with %s %s", used,
			   spent ? "spent" : "in use");
	xstrfmtcat(text, ". %s", advice);
	xfree(advice);
	xfree(allowance);
	xfree(needed);
	xfree(used);
	return text;
}

/* The option that brings the job's memory down to room, or NULL. */
static char *_less_memory(const struct limits *limits,
			  const struct limit *limit, uint64_t room)
{
	const struct avail_request *sizing = &limits->request.sizing;
	const char *option = "--mem";

	if (sizing->mb && (sizing->unit != AVAIL_PER_NODE) &&
	    !sizing->whole_node) {
		option = (sizing->unit == AVAIL_PER_CPU) ? "--mem-per-cpu" :
							   "--mem-per-gpu";
		room = avail_mul(room, sizing->mb) / limit->needed;
	} else if (limit->scope != LIMIT_PER_NODE) {
		room /= limits_need(limits, "node").placed;
	}
	return room ? xstrdup_printf("%s=%" PRIu64 "M or less", option, room) :
		      NULL;
}

/* A request that would take no more than room, or NULL if there is none. */
static char *_less(const struct limits *limits, const struct limit *limit,
		   uint64_t room)
{
	char *text;

	if (!room || (limit->measure >= LIMIT_JOBS_RUNNING))
		return NULL;
	if (limit->measure != LIMIT_TRES) {
		uint64_t minutes =
			avail_mul(room, limits_need_minutes(&limits->request)) /
			limit->needed;
		char *time = _time(minutes);

		text = minutes ? xstrdup_printf("--time=%s or less", time) :
				 NULL;
		xfree(time);
		return text;
	}
	if (_is(limit, "mem"))
		return _less_memory(limits, limit, room);
	if (_is(limit, "node"))
		return xstrdup_printf("a node count of %" PRIu64 " or less",
				      room);
	text = limit_amount(limit, room);
	xstrfmtcat(text, " or fewer%s",
		   (limit->scope == LIMIT_PER_NODE) ? " on a node" : "");
	if (limits->request.sizing.whole_node && (limit->needed > limit->asked))
		xstrcat(text, ", on nodes that it shares or on smaller ones");
	return text;
}

static const char *_elsewhere(const struct limit *limit)
{
	switch (limit->owner) {
	case LIMIT_OF_QOS:
		return "QOS";
	case LIMIT_OF_ASSOCIATION:
		return "account";
	default:
		return "partition";
	}
}

static const char *_relief(const struct limit *limit)
{
	switch (limit->measure) {
	case LIMIT_MINUTES_SPENT:
	case LIMIT_TRES_MINUTES_SPENT:
		return "It can start when that use decays or is reset, or the limit is raised";
	case LIMIT_TRES_MINUTES:
		return "It can start as the jobs under that limit run down";
	case LIMIT_JOBS_SUBMITTED:
		return "It can be submitted when jobs under that limit end";
	default:
		return "It can start when jobs under that limit end";
	}
}

char *limit_advise(const struct limits *limits, const struct limit *limit)
{
	char *text, *request;

	if (limit->is_minimum) {
		request = limit_amount(limit, limit->value);
		xstrcat(request, " or more");
	} else {
		request = _less(limits, limit,
				avail_sub(limit->value,
					  limit->never ? 0 : limit->used));
	}

	if (!limit->never)
		text = xstrdup_printf("%s%s%s", _relief(limit),
				      request ? ", or sooner with " : "",
				      request ? request : "");
	else if (request)
		text = xstrdup_printf("Ask for %s", request);
	else
		text = xstrdup_printf("Choose another %s", _elsewhere(limit));
	xfree(request);
	return text;
}
