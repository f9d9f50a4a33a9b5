/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The report on a job that has ended: what it held and used, and what next. */

#include "cmd/why/ended.h"

#include "cmd/why/answer.h"
#include "cmd/why/steps.h"
#include "slurm/accounting.h"
#include "slurm/controller.h"
#include "slurm/node.h"
#include "slurm/peak.h"
#include "slurm/site.h"
#include "slurm/tres.h"
#include "util/text.h"

struct ending {
	const job_info_t *job;
	const partition_info_t *partition; /* or NULL */
	const char *source;
	time_t end;
	struct job_budget held; /* no nodes if it never started */
	struct steps steps;
	struct peak peak;
	const char *no_peak; /* why there is none */
	bool peak_is_sampled;
	bool out_of_memory;
	bool preempted;
	uint64_t suggested_mb; /* for each node, or zero */
	/*
	 * A step that was killed below the job's limit, and what to say of it.
	 */
	const struct step *step;
	char *step_words;
	uint64_t suggested_step_mb;
	char *advice;
};

static uint32_t _state(const struct ending *ending)
{
	return ending->job->job_state & JOB_STATE_BASE;
}

static void _read_use(const slurm_conf_t *config,
		      const slurmdb_job_rec_t *record, struct ending *ending)
{
	ending->peak = peak_of_job(record);
	ending->peak_is_sampled = peak_is_sampled(config, record);
	ending->steps = steps_recorded(record);
	for (size_t i = 0; i < ending->steps.count; i++) {
		const struct step *step = &ending->steps.all[i];

		ending->out_of_memory |=
			why_step_was_killed(step, &ending->held);
		if (!ending->step &&
		    (ending->step_words = why_step_own_limit(
			     step, &ending->held, &ending->advice,
			     &ending->suggested_step_mb)))
			ending->step = step;
	}
	/* OverMemoryKill leaves no state of its own. */
	if (xstrcasestr(config->job_acct_gather_params, "OverMemoryKill") &&
	    ((_state(ending) == JOB_FAILED) ||
	     (_state(ending) == JOB_CANCELLED)) &&
	    ending->held.mb && (ending->peak.total_mb > ending->held.mb))
		ending->out_of_memory = true;
	if (!ending->peak.total_mb)
		ending->no_peak = accounting_gathers(config) ?
					  "accounting has no sample of it" :
					  "JobAcctGatherType is not set";
}

/* The most that the partition lets a job have on a node; zero if unknown. */
static uint64_t _largest_mb(const struct cluster_state *cluster,
			    const partition_info_t *partition)
{
	struct cluster_state with_nodes = *cluster;
	struct job_spec_site site;
	uint64_t most = 0, limit;

	if (!partition)
		return 0;
	if (!with_nodes.nodes)
		with_nodes.nodes = controller_nodes();
	for_each_index(index, partition->node_inx) {
		const node_info_t *node = cluster_node(&with_nodes, index);

		if (node)
			most = avail_max(most, node_usable_mb(node));
	}
	site = site_read(cluster->config, partition);
	limit = job_spec_max_mem_per_node(&site);
	return limit ? avail_min(most, limit) : most;
}

/* Whether a step that was killed would keep its limit in a larger job. */
static bool _names_step_memory(const struct ending *ending)
{
	for (size_t i = 0; i < ending->steps.count; i++)
		if (why_step_was_killed(&ending->steps.all[i], &ending->held) &&
		    step_memory_option(&ending->steps.all[i]))
			return true;
	return false;
}

static void _advise_more(const struct cluster_state *cluster,
			 struct ending *ending, uint64_t each_mb)
{
	uint64_t largest = _largest_mb(cluster, ending->partition);
	uint64_t mb =
		why_with_margin(avail_max(each_mb, ending->peak.node_mb), 2);

	if (largest && (largest <= each_mb)) {
		ending->advice = xstrdup_printf(
			"Use more nodes or another partition: this one gives a job at most %" PRIu64
			" MB on a node.",
			largest);
		return;
	}
	ending->suggested_mb = largest ? avail_min(mb, largest) : mb;
	ending->advice = xstrdup_printf(
		"Try --mem=%" PRIu64
		"M%s. It was stopped at its limit, so its real need is unknown.",
		ending->suggested_mb,
		_names_step_memory(ending) ? ", and as much for srun" : "");
}

static void _advise(const struct cluster_state *cluster, struct ending *ending)
{
	uint64_t each_mb = ending->held.mb / avail_max(ending->held.nodes, 1);
	uint64_t mb = why_with_margin(ending->peak.node_mb, 4);

	if (ending->step) {
		xstrcat(ending->advice, ".");
	} else if (ending->out_of_memory && each_mb) {
		_advise_more(cluster, ending, each_mb);
	} else if (ending->preempted) {
		ending->advice = xstrdup(
			"Submit it again, with --requeue or to a partition or QOS that is not preempted.");
	} else if (_state(ending) == JOB_TIMEOUT) {
		ending->advice = xstrdup("Ask for a longer --time.");
	} else if (each_mb && (ending->peak.total_mb > ending->held.mb)) {
		ending->suggested_mb = mb;
		ending->advice = xstrdup_printf(
			"Ask for --mem=%" PRIu64
			"M: its peaks add up to more than it held.",
			mb);
	} else if (mb && (mb < each_mb) && ending->peak_is_sampled &&
		   (_state(ending) == JOB_COMPLETE)) {
		ending->suggested_mb = mb;
		ending->advice =
			xstrdup_printf("--mem=%" PRIu64
				       "M would cover that peak with a margin.",
				       mb);
	}
}

static const char *_ended_by(const struct ending *ending)
{
	if (ending->out_of_memory)
		return "memory";
	if (ending->preempted)
		return "preemption";
	return (_state(ending) == JOB_TIMEOUT) ? "time-limit" : NULL;
}

static bool _may_have_refused_step(const struct ending *ending)
{
	return (_state(ending) == JOB_FAILED) && !ending->out_of_memory &&
	       ending->held.mb;
}

static char *_words(const struct ending *ending)
{
	const char *state = slurm_job_state_string(_state(ending));
	char *words;

	if (ending->step)
		return xstrdup_printf(
			"had its step %s killed for memory: the step %s",
			ending->step->name, ending->step_words);
	if (ending->out_of_memory)
		words = xstrdup((_state(ending) == JOB_COMPLETE) ?
					"had a step killed for its memory" :
					"was killed for its memory");
	else if (ending->preempted)
		words = xstrdup("was preempted");
	else if (_state(ending) == JOB_TIMEOUT)
		words = xstrdup("reached its time limit");
	else
		words = xstrdup_printf("ended as %s", state);

	if (!ending->held.nodes)
		xstrcat(words, " before it started");
	else
		xstrfmtcat(words, ": it held %" PRIu64 " MB", ending->held.mb);
	if (ending->peak.total_mb)
		xstrfmtcat(words, ", and its recorded peak is %" PRIu64 " MB",
			   ending->peak.total_mb);
	/* Slurm keeps no record of a step that it refused. */
	if (_may_have_refused_step(ending) && why_widest_step(&ending->held))
		xstrfmtcat(
			words,
			". If srun said \"Memory required by task is not available\", its step was too wide: at %" PRIu64
			" MB per CPU the job's memory allows %" PRIu64
			" of its %" PRIu64
			" CPUs. Ask for as many tasks as srun starts",
			ending->held.mb_per_cpu, why_widest_step(&ending->held),
			ending->held.cpus);
	return words;
}

static void _add_figure(json_object *root, const char *key, uint64_t mb)
{
	jsonout_number(root, key, mb ? mb : NO_VAL64);
}

static void _print_json(const struct cluster_state *cluster,
			const struct ending *ending, const char *words)
{
	json_object *root = why_json(cluster, ending->job, ending->partition,
				     "ended", words);

	jsonout_string(root, "source", ending->source);
	jsonout_string(root, "ended_by", _ended_by(ending));
	jsonout_number(root, "held_mb", ending->held.mb);
	_add_figure(root, "peak_mb", ending->peak.total_mb);
	jsonout_string(root, "no_peak", ending->no_peak);
	_add_figure(root, "suggested_mb", ending->suggested_mb);
	jsonout_string(root, "step", ending->step ? ending->step->name : NULL);
	_add_figure(root, "suggested_step_mb", ending->suggested_step_mb);
	_add_figure(root, "widest_step_cpus", why_widest_step(&ending->held));
	jsonout_string(root, "advice", ending->advice);
	jsonout_array(root, "nodes");
	jsonout_print(root);
}

static void _print_text(const struct ending *ending, const char *words)
{
	why_headline(ending->job, words);
	text_line("Ended:     %s, %s", text_moment(ending->end).text,
		  slurm_job_state_string(_state(ending)));
	if (!ending->held.nodes)
		return;
	text_line("Held:      %" PRIu64 " MB on %" PRIu64 " node%s",
		  ending->held.mb, ending->held.nodes,
		  (ending->held.nodes == 1) ? "" : "s");
	if (ending->no_peak)
		text_line("Peak:      unknown, as %s", ending->no_peak);
	else
		text_line("Peak:      %" PRIu64
			  " MB; it is sampled, and can be too low",
			  ending->peak.total_mb);
	if (_may_have_refused_step(ending))
		text_line(
			"Steps:     Slurm refuses an srun that asks for more than these %" PRIu64
			" MB.",
			ending->held.mb);
	if (ending->advice)
		text_line("Next time: %s", ending->advice);
}

static void _report(const struct cluster_state *cluster, struct ending *ending,
		    const char *step, bool json)
{
	const char *names = ending->job->partition;
	char *words;

	if (step) {
		why_report_step(cluster, ending->job,
				steps_find(&ending->steps, ending->job, step),
				&(struct steps){ 0 }, &ending->held, json);
		return;
	}
	ending->partition = cluster_next_partition(cluster, &names);
	ending->out_of_memory |= (_state(ending) == JOB_OOM);
	ending->preempted |= (_state(ending) == JOB_PREEMPTED);
	_advise(cluster, ending);
	words = _words(ending);
	if (json)
		_print_json(cluster, ending, words);
	else
		_print_text(ending, words);
	xfree(ending->advice);
	xfree(words);
}

static uint64_t _per_cpu(uint64_t memory)
{
	return ((memory & MEM_PER_CPU) && (memory < NO_VAL64)) ?
		       (memory & ~MEM_PER_CPU) :
		       0;
}

void why_report_ended(const struct cluster_state *cluster,
		      const job_info_t *job, const char *step, bool json)
{
	struct ending ending = {
		.job = job,
		.source = "controller",
		.end = job->end_time,
		.held = { .config = cluster->config,
			  .nodes = tres_count(job->tres_alloc_str, "node"),
			  .cpus = tres_count(job->tres_alloc_str, "cpu"),
			  .mb = tres_count(job->tres_alloc_str, "mem"),
			  .mb_per_cpu = _per_cpu(job->pn_min_memory) },
		.no_peak = "it never started",
	};
	char *text = job_id_format(job);

	if (ending.held.nodes &&
	    !(ending.no_peak = accounting_connect(cluster->config))) {
		struct job_id id = job_id_parse(text);
		const slurmdb_job_rec_t *record = accounting_find(&id);

		if (record && (record->start == job->start_time))
			_read_use(cluster->config, record, &ending);
		else
			ending.no_peak =
				"accounting does not show this run yet";
	}
	xfree(text);
	_report(cluster, &ending, step, json);
}

static _Noreturn void _die_unknown(const slurm_conf_t *config,
				   const struct job_id *id, const char *trouble)
{
	bool hidden = (config->private_data & PRIVATE_DATA_JOBS) ||
		      (!trouble && accounting_is_private(config));

	die("Slurm has no job %s%s; %s", id->text,
	    hidden ? ", or you have no permission to see it" : "",
	    trouble ? trouble : "accounting shows no end of one either");
}

void why_report_forgotten(const struct cluster_state *cluster,
			  const struct job_id *id, bool json)
{
	const char *trouble = accounting_connect(cluster->config);
	const slurmdb_job_rec_t *record = trouble ? NULL : accounting_find(id);
	struct ending ending = { .source = "accounting" };
	job_info_t job;

	if (!record || !record->end)
		_die_unknown(cluster->config, id, trouble);
	job = accounting_job_info(record);
	ending.job = &job;
	ending.end = record->end;
	ending.held = (struct job_budget){
		.config = cluster->config,
		.nodes = accounting_tres(record->tres_alloc_str, TRES_NODE),
		.cpus = accounting_tres(record->tres_alloc_str, TRES_CPU),
		.mb = accounting_tres(record->tres_alloc_str, TRES_MEM),
		.mb_per_cpu = _per_cpu(record->req_mem),
	};
	_read_use(cluster->config, record, &ending);
	_report(cluster, &ending, id->step, json);
}
