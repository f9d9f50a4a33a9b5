/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What savail why says of a job's steps. */

#include "cmd/why/steps.h"

#include "avail_math.h"
#include "cmd/why/answer.h"
#include "typed_options.h"

#define ADVICE_STEP_MB 100

uint64_t why_with_margin(uint64_t mb, uint64_t divisor)
{
	return avail_add(mb, (mb / divisor) + ADVICE_STEP_MB - 1) /
	       ADVICE_STEP_MB * ADVICE_STEP_MB;
}

bool why_step_was_killed(const struct step *step, const struct job_budget *job)
{
	/* OverMemoryKill leaves no state of its own. */
	return (step->state == JOB_OOM) ||
	       (xstrcasestr(job->config->job_acct_gather_params,
			    "OverMemoryKill") &&
		((step->state == JOB_FAILED) ||
		 (step->state == JOB_CANCELLED)) &&
		step->mb && (step->peak_mb > step->mb));
}

char *why_step_own_limit(const struct step *step, const struct job_budget *job,
			 char **advice, uint64_t *suggested_mb)
{
	const char *option = step_memory_option(step);
	uint64_t mb = step->mb / MAX(step->nodes, 1);
	uint64_t job_mb = job->mb / MAX(job->nodes, 1);
	char *words;

	/* An srun that made the job has the job's own options. */
	if (!step->by_srun || !mb || !why_step_was_killed(step, job) ||
	    (mb >= job_mb))
		return NULL;
	*suggested_mb = MIN(why_with_margin(mb, 2), job_mb);
	if (option) {
		words = xstrdup_printf("was killed at its own limit of %" PRIu64
				       " MB (srun %s)",
				       mb, option);
		*advice = xstrdup_printf("Raise the step's %s, or leave it out",
					 option);
	} else {
		words = xstrdup_printf("was killed at its share of %" PRIu64
				       " MB (for %" PRIu64
				       " of the job's %" PRIu64 " CPUs)",
				       mb, step->cpus, job->cpus);
		*advice = xstrdup_printf(
			"Give the step more with srun --mem=%" PRIu64
			"M, or all of the job's memory with srun --mem=0",
			*suggested_mb);
	}
	xstrfmtcat(words, ", though the job held %" PRIu64 " MB%s", job_mb,
		   (job->nodes > 1) ? " on a node" : "");
	return words;
}

uint64_t why_widest_step(const struct job_budget *job)
{
	uint64_t cpus = avail_div(job->mb, job->mb_per_cpu);

	return (cpus < job->cpus) ? cpus : 0;
}

/* Whether the step's memory is kept from the job's other steps. */
static bool _is_charged(const struct step *step, const struct job_budget *job)
{
	return step->by_srun && (step->state == JOB_RUNNING) &&
	       !typed_option(step->submit_line, "--overlap", NULL) &&
	       !xstrstr(step->submit_line, " --mem=0 ") &&
	       (job->steps_inherit_figure || step_memory_option(step));
}

char *why_steps_compete(const struct steps *steps, const struct job_budget *job)
{
	const struct step *largest = NULL;
	uint64_t mb = 0, cpus = 0, holders = 0;
	bool one_waits = false;
	char *words;

	for (const struct step *step = steps->all;
	     step < (steps->all + steps->count); step++) {
		one_waits |= (step->state == JOB_PENDING);
		if (!_is_charged(step, job))
			continue;
		mb = avail_add(mb, step->mb);
		cpus += step->cpus;
		holders++;
		if (!largest || (step->mb > largest->mb))
			largest = step;
	}
	if (!largest)
		return (one_waits && why_widest_step(job)) ?
			       xstrdup_printf(
				       "A step waits, though no other holds memory. At %" PRIu64
				       " MB per CPU a step can have at most %" PRIu64
				       " of the job's %" PRIu64
				       " CPUs, unless it has --mem=0",
				       job->mb_per_cpu, why_widest_step(job),
				       job->cpus) :
			       NULL;
	if ((cpus >= job->cpus) || (!one_waits && (mb < job->mb)))
		return NULL;

	words = xstrdup_printf("Step %s %s ", largest->name,
			       (holders > 1) ? "and the other steps hold" :
					       "holds");
	if (mb < job->mb)
		xstrfmtcat(words,
			   "%" PRIu64 " MB of that, and another step waits",
			   mb);
	else
		xstrfmtcat(words, "all of that memory, so another step %s",
			   one_waits ? "waits" : "would wait");
	if (job->mb_per_cpu && !step_memory_option(largest))
		xstrcat(words,
			". To run more steps at once, ask for more tasks");
	else
		xstrfmtcat(
			words,
			". To run steps side by side, give each srun its share, such as --mem-per-cpu=%" PRIu64
			"M",
			job->mb / job->cpus);
	return words;
}

static char *_describe(const struct step *step, const struct job_budget *job)
{
	char *words = NULL;

	if (why_step_was_killed(step, job))
		xstrcat(words, "was killed for its memory");
	else if (step->state == JOB_RUNNING)
		xstrcat(words, "is running");
	else
		xstrfmtcat(words, "ended as %s",
			   slurm_job_state_string(step->state));
	if (step->by_srun && step->mb)
		xstrfmtcat(words,
			   ", with a limit of %" PRIu64
			   " MB of the job's %" PRIu64 " MB",
			   step->mb, job->mb);
	else
		xstrfmtcat(words, ", within the job's %" PRIu64 " MB", job->mb);
	if (step->peak_mb)
		xstrfmtcat(words, ". Its recorded peak is %" PRIu64 " MB",
			   step->peak_mb);
	return words;
}

void why_report_step(const struct cluster_state *cluster, const job_info_t *job,
		     const struct step *step, const struct steps *running,
		     const struct job_budget *budget, bool json)
{
	const char *names = job->partition;
	bool killed = why_step_was_killed(step, budget);
	char *advice = NULL, *id = job_id_format(job), *sentence;
	uint64_t suggested_mb = 0;
	char *words = why_step_own_limit(step, budget, &advice, &suggested_mb);
	json_object *root;

	if (!words)
		words = _describe(step, budget);
	if (killed && !advice)
		advice = xstrdup_printf(
			"Give the job more memory%s: see \"savail why %s\"",
			step_memory_option(step) ? ", and the step too" : "",
			id);
	else if (_is_charged(step, budget))
		advice = why_steps_compete(running, budget);
	sentence =
		xstrdup_printf("Step %s of job %s %s.", step->name, id, words);
	if (advice)
		xstrfmtcat(sentence, " %s.", advice);

	if (!json) {
		text_paint(COLOUR_BOLD, "%s", sentence);
		text_newline();
		if (step->submit_line)
			text_line("Command:   %s", step->submit_line);
		return;
	}
	root = why_json(cluster, job, cluster_next_partition(cluster, &names),
			(step->state == JOB_RUNNING) ? "running" : "ended",
			words);
	jsonout_take(root, "summary", sentence);
	jsonout_string(root, "step", step->name);
	jsonout_string(root, "ended_by", killed ? "memory" : NULL);
	jsonout_number(root, "held_mb", budget->mb);
	jsonout_number(root, "step_mb", step->mb ? step->mb : NO_VAL64);
	jsonout_number(root, "peak_mb",
		       step->peak_mb ? step->peak_mb : NO_VAL64);
	jsonout_number(root, "suggested_step_mb",
		       suggested_mb ? suggested_mb : NO_VAL64);
	jsonout_array(root, "nodes");
	jsonout_print(root);
}
