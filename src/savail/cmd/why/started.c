/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The report on a job that has started: how each node's memory came about. */

#include "cmd/why/started.h"

#include "avail_math.h"
#include "cmd/why/queue.h"
#include "cmd/why/steps.h"
#include "limits/limits.h"
#include "model/job_memory.h"
#include "slurm/accounting.h"
#include "slurm/node.h"
#include "slurm/tres.h"
#include "util/folding.h"
#include "util/text.h"

/* What a job holds, and the policy that explains it. */
struct report {
	const struct job_request *request;
	enum avail_policy origin; /* or AVAIL_POLICY_COUNT */
	struct job_memory sized;
	bool under_earlier_settings;
};

static const node_info_t *_first_node(const struct report *report)
{
	return report->sized.count ? report->sized.nodes[0] : NULL;
}

/* Such as "400 MB x 6 CPUs of its 2 tasks". */
static char *_product(const struct report *report,
		      const struct avail_share *share, uint64_t *units)
{
	const struct avail_request *sizing = &report->request->sizing;
	enum avail_rule rule = report->sized.rule;
	bool all_gpus = sizing->whole_node && (rule != AVAIL_RULE_GPUS);
	char *text;

	if (sizing->unit == AVAIL_PER_GPU)
		*units = all_gpus ? share->all_gpus : share->gpus_used;
	else if ((rule != AVAIL_RULE_TASKS) || !sizing->mb ||
		 (share->uncut_mb % sizing->mb))
		*units = share->cpus;
	else
		*units = share->uncut_mb / sizing->mb;

	text = xstrdup_printf("%" PRIu64 " MB x %" PRIu64 " %s%s", sizing->mb,
			      *units, avail_unit_name(sizing->unit),
			      (*units == 1) ? "" : "s");
	if (rule == AVAIL_RULE_TASKS)
		xstrfmtcat(text, " for %u task%s", share->tasks,
			   (share->tasks == 1) ? "" : "s");
	else
		xstrcat(text, (rule == AVAIL_RULE_GPUS) ? " asked for" :
							  " allocated");
	return text;
}

static char *_derivation(const struct report *report, uint32_t position)
{
	const struct avail_request *sizing = &report->request->sizing;
	const struct avail_share *share = &report->sized.shares[position];
	const node_info_t *node = report->sized.nodes[position];
	bool wants_all = !sizing->mb && (sizing->unit == AVAIL_PER_NODE);
	uint64_t units;
	char *text;

	if (!report->request->sizing.counts_memory)
		return xstrdup("memory is not consumable here");
	if (share->hold_mb != report->sized.held_mb[position])
		return xstrdup_printf("savail cannot tell why not %" PRIu64
				      " MB",
				      share->hold_mb);
	if (report->sized.lost_mb && (share->hold_mb == share->usable_mb) &&
	    (share->hold_mb < node_usable_mb(node)))
		return xstrdup_printf("the usable %" PRIu64
				      " MB, less what the node had lost",
				      node_usable_mb(node));
	if (wants_all && (share->hold_mb < node_usable_mb(node)))
		return xstrdup_printf("the usable %" PRIu64
				      " MB, limited by MaxMemPer%s",
				      node_usable_mb(node),
				      sizing->max_mb_per_cpu ? "CPU" : "Node");
	if (wants_all)
		return xstrdup_printf("RealMemory %" PRIu64
				      " - MemSpecLimit %" PRIu64,
				      node->real_memory, node->mem_spec_limit);
	if (sizing->unit == AVAIL_PER_NODE)
		return xstrdup("the figure for each node");

	if (share->most_tasks)
		return xstrdup_printf(
			"for up to %u task%s, as srun's layout is in doubt",
			share->most_tasks, (share->most_tasks == 1) ? "" : "s");

	text = _product(report, share, &units);
	if (share->rounding_mb || (share->hold_mb < share->uncut_mb))
		xstrfmtcat(
			text, ", in whole %s%s",
			sizing->whole_sockets ? "sockets" : "cores",
			(share->hold_mb < share->uncut_mb) ?
				", as far as the node and the limits had room" :
				"");
	else if (share->hold_mb < avail_mul(sizing->mb, units))
		xstrcat(text, (share->usable_mb < node_usable_mb(node)) ?
				      ", limited by MaxMemPerNode" :
				      ", limited to the usable memory");
	return text;
}

static void _fill_node(json_object *item, size_t position, const void *arg)
{
	const struct report *report = arg;
	const struct job_memory *sized = &report->sized;

	jsonout_string(item, "name", sized->nodes[position]->name);
	jsonout_string(item, "cause", "held-by-job");
	jsonout_number(item, "held_mb", sized->held_mb[position]);
	jsonout_number(item, "usable_mb",
		       node_usable_mb(sized->nodes[position]));
	jsonout_number(item, "cpus", sized->shares[position].cpus);
	jsonout_take(item, "derivation", _derivation(report, position));
}

static void _print_json(const struct cluster_state *cluster,
			const struct report *report, const char *words)
{
	const job_info_t *job = report->request->job;
	json_object *root = why_json(
		cluster, job, report->request->partition,
		IS_JOB_SUSPENDED(job) ? "suspended" : "running", words);

	jsonout_number(root, "held_mb", job_memory_total_mb(job));
	jsonout_string(root, "sized_under",
		       (report->origin == AVAIL_POLICY_COUNT) ?
			       NULL :
			       avail_policy_name(report->origin));
	limits_add_derivation(report->request, _first_node(report), root);
	jsonout_lazy_array(root, "nodes", report->sized.count, _fill_node,
			   report);
	jsonout_print(root);
}

static void _print_text(const struct cluster_state *cluster,
			const struct report *report, const char *words)
{
	const struct job_memory *sized = &report->sized;
	struct folding folding = { 0 };
	char *memory = job_request_describe(report->request);
	char *rules =
		cluster_describe_rules(cluster, report->request->partition);

	why_headline(report->request->job, words);
	text_line("Memory:    %s, under %s", memory, rules);
	limits_print_derivation(report->request, _first_node(report));
	if (report->under_earlier_settings)
		text_line(
			"Note:      A DefMemPer* or MaxMemPer* setting has changed since it started.");
	if (!sized->count)
		text_line(
			"Note:      Slurm does not show you all of its nodes.");
	else if (report->origin == AVAIL_POLICY_COUNT)
		text_line(
			"Note:      Slurm does not report its --distribution, or any resizing.");
	else if (report->origin != report->request->in_force)
		text_line(
			"Note:      It holds what \"%s\" gives, and may date from that setting.",
			avail_policy_name(report->origin));
	text_newline();

	for (uint32_t i = 0; i < sized->count; i++) {
		char *derivation = _derivation(report, i);

		folding_add(&folding, sized->nodes[i]->name,
			    xstrdup_printf("%" PRIu64 " MB (%s)",
					   sized->held_mb[i], derivation),
			    NULL);
		xfree(derivation);
	}
	folding_print(&folding, NULL, NULL);
	folding_free(&folding);
	xfree(memory);
	xfree(rules);
}

static char *_state_words(const struct cluster_state *cluster,
			  const struct job_request *request)
{
	if (IS_JOB_SUSPENDED(request->job))
		return why_suspended(cluster, request);
	if (request->job->preempt_time)
		return xstrdup_printf(
			"is being preempted, and has until %s to end (GraceTime)",
			text_moment(request->job->end_time).text);
	return xstrdup(IS_JOB_CONFIGURING(request->job) ?
			       "runs once its nodes are ready" :
			       "is running");
}

static struct job_budget _budget(const struct cluster_state *cluster,
				 const job_info_t *job)
{
	uint64_t figure = job->pn_min_memory & ~MEM_PER_CPU;

	return (struct job_budget){
		.config = cluster->config,
		.nodes = job->job_resrcs->nhosts,
		.cpus = tres_count(job->tres_alloc_str, "cpu"),
		.mb = job_memory_total_mb(job),
		.mb_per_cpu = (job->pn_min_memory & MEM_PER_CPU) ? figure : 0,
		.steps_inherit_figure = figure || job->mem_per_tres,
	};
}

/* Only accounting knows of a step that has ended. */
static void _report_step(const struct cluster_state *cluster,
			 const job_info_t *job, const struct steps *running,
			 const char *name, bool json)
{
	struct job_budget budget = _budget(cluster, job);
	struct job_id id = job_id_parse(job_id_format(job));
	struct steps steps = *running;
	bool is_running = false;

	for (size_t i = 0; i < steps.count; i++)
		is_running |= !strcmp(steps.all[i].name, name);
	if (!is_running && !accounting_connect(cluster->config))
		steps = steps_recorded(accounting_find(&id));
	why_report_step(cluster, job, steps_find(&steps, job, name), running,
			&budget, json);
}

void why_report_started(const struct cluster_state *cluster,
			const struct job_request *request, const char *step,
			bool json)
{
	const job_info_t *job = request->job;
	struct job_request as_started = *request;
	struct report report = { .request = &as_started };
	struct job_budget budget = _budget(cluster, job);
	struct steps steps = steps_running(job);
	char *words, *competing;

	if (step) {
		_report_step(cluster, job, &steps, step, json);
		return;
	}
	words = _state_words(cluster, request);
	xstrfmtcat(words, ", and holds %" PRIu64 " MB on %" PRIu64 " node%s",
		   budget.mb, budget.nodes, (budget.nodes == 1) ? "" : "s");
	if (request->sizing.counts_memory &&
	    (competing = why_steps_compete(&steps, &budget))) {
		xstrfmtcat(words, ". %s", competing);
		xfree(competing);
	}

	report.under_earlier_settings =
		job_memory_recall_settings(cluster, &as_started);
	report.origin = job_memory_origin(cluster, &as_started);
	report.sized = job_memory_size(cluster, &as_started,
				       (report.origin == AVAIL_POLICY_COUNT) ?
					       request->in_force :
					       report.origin);
	if (json)
		_print_json(cluster, &report, words);
	else
		_print_text(cluster, &report, words);
	job_memory_free(&report.sized);
	xfree(words);
}
