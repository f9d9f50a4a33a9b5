/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's steps, from the controller or from accounting. */

#include "slurm/steps.h"

#include "slurm/accounting.h"
#include "slurm/tres.h"
#include "typed_options.h"
#include "util/exit_status.h"

static bool _is_by_srun(uint32_t step_id)
{
	return (step_id <= SLURM_MAX_NORMAL_STEP_ID) ||
	       (step_id == SLURM_PENDING_STEP);
}

struct steps steps_running(const job_info_t *job)
{
	job_step_info_response_msg_t *reply = NULL;
	struct steps steps = { 0 };

	if (compat_load_steps(job->job_id, &reply) || !reply)
		return steps;
	steps.all = xcalloc(reply->job_step_count + 1, sizeof(*steps.all));
	for (uint32_t i = 0; i < reply->job_step_count; i++) {
		const job_step_info_t *info = &reply->job_steps[i];
		const char *tres = compat_step_tres(info);

		if (info->step_id.job_id != job->job_id)
			continue;
		steps.all[steps.count++] = (struct step){
			.name = job_id_step_name(info->step_id.step_id),
			.by_srun = _is_by_srun(info->step_id.step_id),
			.state = info->state & JOB_STATE_BASE,
			.submit_line = info->submit_line,
			.nodes = tres_count(tres, "node"),
			.cpus = tres_count(tres, "cpu"),
			.tasks = info->num_tasks,
			.mb = tres_count(tres, "mem"),
		};
	}
	return steps;
}

struct step step_from_record(const slurmdb_step_rec_t *record)
{
	return (struct step){
		.name = job_id_step_name(record->step_id.step_id),
		.by_srun = _is_by_srun(record->step_id.step_id),
		.state = record->state & JOB_STATE_BASE,
		.submit_line = record->submit_line,
		.nodes = record->nnodes,
		.cpus = accounting_tres(record->tres_alloc_str, TRES_CPU),
		.tasks = record->ntasks,
		.mb = accounting_tres(record->tres_alloc_str, TRES_MEM),
		.peak_mb = accounting_mb(accounting_tres(
			record->stats.tres_usage_in_tot, TRES_MEM)),
	};
}

static int _add_recorded(void *x, void *arg)
{
	struct steps *steps = arg;

	steps->all[steps->count++] = step_from_record(x);
	return 0;
}

struct steps steps_recorded(const slurmdb_job_rec_t *record)
{
	struct steps steps = { 0 };

	if (!record || !record->steps)
		return steps;
	steps.all = xcalloc(list_count(record->steps) + 1, sizeof(*steps.all));
	list_for_each(record->steps, _add_recorded, &steps);
	return steps;
}

const struct step *steps_find(const struct steps *steps, const job_info_t *job,
			      const char *name)
{
	for (size_t i = 0; i < steps->count; i++)
		if (!strcmp(steps->all[i].name, name))
			return &steps->all[i];
	die("Slurm shows no step %s of job %s. One that waits has no number yet, and one that has ended is known only to accounting",
	    name, job_id_format(job));
}

const char *step_memory_option(const struct step *step)
{
	static const char *const options[] = { "--mem", "--mem-per-cpu",
					       "--mem-per-gpu" };

	/* That is all of the job's memory, and no limit of the step's own. */
	if (xstrstr(step->submit_line, " --mem=0 ") ||
	    xstrstr(step->submit_line, " --mem 0 "))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		if (typed_option(step->submit_line, options[i], NULL))
			return options[i];
	return NULL;
}
