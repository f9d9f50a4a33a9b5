/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The verdict on a job that may have several components. */

#include "cmd/fit/components.h"

#include "avail_math.h"

/* Each component needs nodes of its own, and Slurm chooses them in turn. */
static struct verdict _reach_beside(const struct submission *submission,
				    const struct job_memory *earlier)
{
	struct verdict alone = verdict_reach(submission), beside;
	char **excluded = &submission->desc->exc_nodes;

	if ((alone.outlook == OUTLOOK_NEVER) || !earlier->count)
		return alone;
	for (uint32_t i = 0; i < earlier->count; i++)
		xstrfmtcat(*excluded, "%s%s", *excluded ? "," : "",
			   earlier->nodes[i]->name);
	beside = verdict_reach(submission);
	if (beside.outlook != OUTLOOK_NEVER)
		return beside;

	alone.outlook = OUTLOOK_LATER;
	alone.found.cause = CAUSE_UNKNOWN;
	alone.found.reason = xstrdup_printf(
		"it needs nodes of its own, and has too few beside the %u that the earlier components would take. savail cannot tell whether the job will ever start; make the components ask for different nodes",
		earlier->count);
	alone.held.memory.count = 0;
	return alone;
}

static void _add_held(struct job_memory *sum, const struct job_memory *more)
{
	xrecalloc(sum->nodes, sum->count + more->count + 1,
		  sizeof(node_info_t *));
	xrecalloc(sum->shares, sum->count + more->count + 1,
		  sizeof(*sum->shares));
	for (uint32_t i = 0; i < more->count; i++) {
		sum->nodes[sum->count] = more->nodes[i];
		sum->shares[sum->count++] = more->shares[i];
	}
	sum->total_mb = avail_add(sum->total_mb, more->total_mb);
}

/* As Slurm does, keep each component off the nodes that the others name. */
static void _exclude_named_nodes(const struct submission *first)
{
	for (const struct submission *one = first; one; one = one->next)
		for (const struct submission *other = first; other;
		     other = other->next)
			if ((other != one) && other->desc->req_nodes)
				xstrfmtcat(one->desc->exc_nodes, "%s%s",
					   one->desc->exc_nodes ? "," : "",
					   other->desc->req_nodes);
}

/* Slurm's test takes one component at a time, and so misses these. */
static void _check_component(struct verdict *verdict)
{
	const job_desc_msg_t *desc = verdict->submission->desc;

	if (desc->array_inx)
		verdict->found.reason =
			"a heterogeneous job cannot be an array. Leave out --array";
	else if (desc->licenses && verdict->component &&
		 COMPAT_ONLY_LEADER_HAS_LICENSES)
		verdict->found.reason =
			"only the first component may ask for licenses. Move --licenses there";
	else
		return;
	verdict->found.cause = desc->array_inx ? CAUSE_LIMIT : CAUSE_LICENSES;
	verdict->found.never = true;
	verdict->accepted = false;
	verdict->outlook = OUTLOOK_NEVER;
	verdict->held.memory.count = 0;
}

struct verdict components_verdict(const struct submission *submission)
{
	struct job_memory held = { 0 };
	uint32_t component = 0;
	bool all_sized, all_exact;
	struct verdict worst;

	_exclude_named_nodes(submission);
	worst = verdict_reach(submission);
	if (!submission->next)
		return worst;
	_check_component(&worst);
	all_sized = worst.held.memory.count;
	all_exact = worst.held.is_exact;
	_add_held(&held, &worst.held.memory);
	while ((submission = submission->next)) {
		struct verdict next = _reach_beside(submission, &held);

		next.component = ++component;
		_check_component(&next);
		all_exact &= next.held.is_exact;
		all_sized &= (next.held.memory.count > 0);
		_add_held(&held, &next.held.memory);
		if ((next.accepted < worst.accepted) ||
		    ((next.accepted == worst.accepted) &&
		     (next.outlook < worst.outlook)))
			worst = next;
	}
	worst.is_heterogeneous = true;
	worst.held.is_exact = all_exact;
	worst.held.memory = all_sized ? held : (struct job_memory){ 0 };
	return worst;
}
