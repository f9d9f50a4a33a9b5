/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The report on a job that has started: how each node's memory came about. */

#include "avail_math.h"
#include "why/folding.h"
#include "fit/job_memory.h"
#include "slurm/node.h"
#include "util/text.h"
#include "why/why.h"

struct account {
	const struct demand *demand;
	enum regime origin; /* or REGIME_COUNT */
	struct holding holding;
};

/* Such as "400 MB x 6 CPUs of its 2 tasks". */
static char *_product(const struct account *account,
		      const struct avail_share *share, uint64_t *units)
{
	const struct avail_request *request = &account->demand->request;
	enum avail_rule rule = account->holding.rule;
	char *text;

	if (request->unit == AVAIL_PER_GPU)
		*units = (rule == AVAIL_RULE_ALL_GPUS) ? share->all_gpus :
							 share->gpus_used;
	else if ((rule != AVAIL_RULE_TASKS) || (share->hold_mb % request->mb))
		*units = share->cpus;
	else
		*units = share->hold_mb / request->mb;

	text = xstrdup_printf("%" PRIu64 " MB x %" PRIu64 " %s%s", request->mb,
			      *units, avail_unit_name(request->unit),
			      (*units == 1) ? "" : "s");
	if (rule == AVAIL_RULE_TASKS)
		xstrfmtcat(text, " for %u task%s", share->tasks,
			   (share->tasks == 1) ? "" : "s");
	else
		xstrcat(text, (rule == AVAIL_RULE_GPUS) ? " asked for" :
							  " allocated");
	return text;
}

static char *_derivation(const struct account *account, uint32_t position)
{
	const struct avail_request *request = &account->demand->request;
	const struct avail_share *share = &account->holding.shares[position];
	const node_info_t *node = account->holding.nodes[position];
	uint64_t units;
	char *text;

	if (!account->demand->counts_memory)
		return xstrdup("memory is not consumable here");
	if (share->hold_mb != account->holding.held_mb[position])
		return xstrdup_printf("savail cannot tell why not %" PRIu64
				      " MB",
				      share->hold_mb);
	if (!request->mb && (share->hold_mb < node_usable_mb(node)))
		return xstrdup_printf("the usable %" PRIu64
				      " MB, capped by MaxMemPer%s",
				      node_usable_mb(node),
				      request->max_mb_per_cpu ? "CPU" : "Node");
	if (!request->mb)
		return xstrdup_printf("RealMemory %" PRIu64
				      " - MemSpecLimit %" PRIu64,
				      node->real_memory, node->mem_spec_limit);
	if (request->unit == AVAIL_PER_NODE)
		return xstrdup("the figure for each node");

	text = _product(account, share, &units);
	if (share->hold_mb < avail_mul(request->mb, units))
		xstrcat(text, ", capped at the usable memory");
	return text;
}

static void _fill_node(json_object *item, size_t position, const void *arg)
{
	const struct account *account = arg;
	const struct holding *holding = &account->holding;
	char *derivation = _derivation(account, position);

	jsonout_string(item, "name", holding->nodes[position]->name);
	jsonout_string(item, "cause", "held-by-job");
	jsonout_number(item, "held_mb", holding->held_mb[position]);
	jsonout_number(item, "usable_mb",
		       node_usable_mb(holding->nodes[position]));
	jsonout_number(item, "cpus", holding->shares[position].cpus);
	jsonout_string(item, "derivation", derivation);
	xfree(derivation);
}

static void _print_json(const struct survey *survey,
			const struct account *account, const char *words)
{
	const job_info_t *job = account->demand->job;
	struct jsonlazy nodes = { account->holding.count, _fill_node, account };
	json_object *root = why_json(
		survey, job, IS_JOB_SUSPENDED(job) ? "suspended" : "running",
		words);

	jsonout_number(root, "held_mb", holding_total_mb(job));
	jsonout_string(root, "sized_under",
		       (account->origin == REGIME_COUNT) ?
			       NULL :
			       regime_name(account->origin));
	jsonlazy_array(root, "nodes", &nodes);
	jsonout_print(root);
}

static void _print_text(const struct survey *survey,
			const struct account *account, const char *words)
{
	const struct holding *holding = &account->holding;
	struct folding_row *rows = xcalloc(holding->count + 1, sizeof(*rows));
	char *memory = demand_describe(account->demand);
	char *rules = survey_describe_rules(survey);

	why_headline(account->demand->job, words);
	text_line("Memory:    %s, under %s", memory, rules);
	if (!holding->count)
		text_line(
			"Note:      Slurm does not show you all of its nodes.");
	else if (account->origin == REGIME_COUNT)
		text_line(
			"Note:      Slurm does not report its --distribution, or any resizing.");
	else if (account->origin != survey->in_force)
		text_line(
			"Note:      It holds what \"%s\" gives, and may date from that setting.",
			regime_name(account->origin));
	text_newline();

	for (uint32_t i = 0; i < holding->count; i++) {
		char *derivation = _derivation(account, i);

		rows[i].node = holding->nodes[i];
		rows[i].text = xstrdup_printf("%" PRIu64 " MB (%s)",
					      holding->held_mb[i], derivation);
		xfree(derivation);
	}
	folding_print(survey, rows, holding->count, NULL);
	xfree(rows);
	xfree(memory);
	xfree(rules);
}

static const char *_state_words(const job_info_t *job)
{
	if (IS_JOB_SUSPENDED(job))
		return job->priority ?
			       "is suspended until the jobs that displaced it give way" :
			       "is suspended until \"scontrol resume\"";
	return IS_JOB_CONFIGURING(job) ? "runs once its nodes are ready" :
					 "is running";
}

void why_report_started(const struct survey *survey,
			const struct demand *demand, bool json)
{
	const job_info_t *job = demand->job;
	struct account account = { .demand = demand,
				   .origin = holding_origin(survey, demand) };
	char *words = xstrdup_printf(
		"%s, and holds %" PRIu64 " MB on %u node%s", _state_words(job),
		holding_total_mb(job), job->job_resrcs->nhosts,
		(job->job_resrcs->nhosts == 1) ? "" : "s");

	account.holding = holding_size(survey, demand,
				       (account.origin == REGIME_COUNT) ?
					       survey->in_force :
					       account.origin);
	if (json)
		_print_json(survey, &account, words);
	else
		_print_text(survey, &account, words);
	holding_free(&account.holding);
	xfree(words);
}
