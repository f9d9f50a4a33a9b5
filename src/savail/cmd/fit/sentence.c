/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The verdict on a submission in words, with the figures that decide it. */

#include "cmd/fit/sentence.h"

#include "diagnosis/dealing.h"
#include "slurm/job_id.h"

static char *_why_never(const struct verdict *verdict, enum cause *cause)
{
	const struct diagnosis *found = &verdict->found;

	if (verdict->slurm.error == ESLURM_INVALID_ARRAY) {
		*cause = CAUSE_LIMIT;
		return xstrdup_printf(
			"Slurm does not take --array=%s. It wants a list such as 1,4-9:2, with each index below MaxArraySize=%u",
			verdict->submission->desc->array_inx,
			verdict->cluster->config->max_array_sz);
	}
	if (found->never || ((found->cause == CAUSE_RESERVATION) &&
			     found->part_fit.own.confined)) {
		*cause = found->cause;
		return xstrdup(found->reason);
	}
	*cause = CAUSE_UNKNOWN;
	if (verdict->slurm.cannot_deal_tasks) {
		char *words = dealing_describe(&found->part_fit);

		return words ? words :
			       xstrdup("Slurm finds nodes for it, but cannot deal its tasks to their CPUs. Ask for its tasks, CPUs and GPUs in a plainer way");
	}
	if (verdict->culprit)
		return xstrdup(verdict->culprit);
	return xstrdup_printf("Slurm says \"%s\"",
			      slurm_strerror(verdict->slurm.error));
}

static char *_behind_plan(const struct order *order)
{
	char *id = job_id_format(order->ahead);
	char *words = xstrdup_printf(
		"nodes have room, but backfill keeps them for job %s", id);

	if (order->minutes)
		xstrfmtcat(
			words,
			". With --time=%u or less it could start before that",
			order->minutes);
	xfree(id);
	return words;
}

static char *_why_later(const struct verdict *verdict, enum cause *cause)
{
	const job_desc_msg_t *desc = verdict->submission->desc;
	const struct diagnosis *found = &verdict->found;

	if (verdict->submission->held) {
		*cause = CAUSE_HELD;
		return xstrdup("it would be held until \"scontrol release\"");
	}
	if (desc->dependency) {
		*cause = CAUSE_DEPENDENCY;
		return xstrdup_printf("it depends on %s", desc->dependency);
	}
	if (desc->begin_time > verdict->cluster->nodes->last_update) {
		*cause = CAUSE_BEGIN_TIME;
		return xstrdup("its --begin is yet to come");
	}
	if (found->reason && !found->never) {
		*cause = found->cause;
		return xstrdup(found->reason);
	}
	if (!found->reason && found->order.planned) {
		*cause = CAUSE_PRIORITY;
		return _behind_plan(&found->order);
	}
	if (!found->reason && order_may_have_rival(&found->part_fit)) {
		*cause = CAUSE_PRIORITY;
		return xstrdup(
			"nodes have room, but Slurm plans other jobs first. Backfill starts it sooner if it would delay none of them");
	}
	*cause = CAUSE_UNKNOWN;
	return xstrdup("Slurm plans a later start, and savail cannot tell why");
}

char *verdict_sentence(const struct verdict *verdict, enum cause *cause)
{
	bool never = (verdict->outlook == OUTLOOK_NEVER);
	const char *opening = "can run, but not now";
	char *words, *sentence;

	if (verdict->outlook == OUTLOOK_NOW) {
		bool preempts = (verdict->found.cause == CAUSE_PREEMPTION);

		*cause = preempts ? CAUSE_PREEMPTION : CAUSE_AVAILABLE;
		return xstrdup_printf("The job could start now%s.",
				      preempts ? ", by preempting others" : "");
	}
	if (!verdict->accepted)
		opening =
			never ? "would be refused" : "would be refused for now";
	else if (never)
		opening = "would be accepted, but can never start";
	sentence = xstrdup_printf("The job %s", opening);
	if (verdict->is_heterogeneous)
		xstrfmtcat(sentence, ", because of its component %u",
			   verdict->component);
	if (verdict->by_prefer)
		xstrcat(sentence,
			", as sbatch takes --prefer for a constraint");
	words = never ? _why_never(verdict, cause) : _why_later(verdict, cause);
	xstrfmtcat(sentence, ": %s.", words);
	xfree(words);
	return sentence;
}
