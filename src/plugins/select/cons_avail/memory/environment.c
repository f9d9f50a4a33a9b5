/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job's environment says of its memory. */

#include <stdlib.h>
#include <string.h>

#include "job_spec.h"
#include "memory/environment.h"
#include "node_figures.h"
#include "slurm/env_sup.h"
#include "slurm/nodes.h"
#include "slurm/settings.h"
#include "typed_options.h"

#define STEP_PREFIX "SLURM_MEM_PER_"

static const char *const step_variables[] = {
	[AVAIL_PER_NODE] = STEP_PREFIX "NODE",
	[AVAIL_PER_CPU] = STEP_PREFIX "CPU",
	[AVAIL_PER_GPU] = STEP_PREFIX "GPU",
};

/* A set of those variables has one bit for each. */
#define VARIABLE(unit) (1U << (unit))

static bool _has_started(const job_record_t *job)
{
	return IS_JOB_RUNNING(job) && job->details && job->part_ptr &&
	       job->job_resrcs && job->job_resrcs->memory_allocated;
}

/* The variable that Slurm itself sets for a job, if any. */
static unsigned int _exported(const job_record_t *job)
{
	if (job->details->pn_min_memory & MEM_PER_CPU)
		return VARIABLE(AVAIL_PER_CPU);
	if (job->details->pn_min_memory)
		return VARIABLE(AVAIL_PER_NODE);
	/* Slurm replaces gres_list_req while a whole-node job starts. */
	return job->mem_per_tres ? VARIABLE(AVAIL_PER_GPU) : 0;
}

/*
 * The variables in the environment that sbatch sent. Slurm is about to read the
 * same file, under the same locks, for the launch.
 */
static unsigned int _inherited_by_script(job_record_t *job)
{
	uint32_t count = 0;
	char **entries = get_job_env(job, &count);
	unsigned int variables = 0;

	for (uint32_t i = 0; entries && (i < count); i++)
		for (size_t unit = 0; unit < ARRAY_SIZE(step_variables);
		     unit++) {
			size_t length = strlen(step_variables[unit]);

			if (!xstrncmp(entries[i], step_variables[unit],
				      length) &&
			    (entries[i][length] == '='))
				variables |= VARIABLE(unit);
		}
	/* The entries are in one buffer, which the first one points to. */
	if (entries)
		xfree(entries[0]);
	xfree(entries);
	return variables;
}

static bool _runs_on_host(const job_record_t *job, const char *host)
{
	if (!xstrcmp(host, "localhost"))
		host = slurmctld_config.node_name_short;
	for_each_node(index, job->node_bitmap) {
		const node_record_t *node = node_record_table_ptr[index];

		if (!xstrcmp(node->name, host) ||
		    !xstrcmp(node->node_hostname, host))
			return true;
	}
	return false;
}

typedef struct {
	const job_record_t *child;
	unsigned int variables;
} parents_t;

static int _add_possible_parent(void *x, void *arg)
{
	job_record_t *job = x;
	parents_t *parents = arg;
	const job_record_t *child = parents->child;

	if ((job->user_id != child->user_id) || (job == child) ||
	    !_has_started(job) || !job->node_bitmap ||
	    (job->het_job_id && (job->het_job_id == child->het_job_id)))
		return 0;
	if (((job->alloc_sid == child->alloc_sid) && !job->batch_flag &&
	     !xstrcmp(job->alloc_node, child->alloc_node)) ||
	    _runs_on_host(job, child->alloc_node))
		parents->variables |= _exported(job);
	return 0;
}

/*
 * The controller never sees salloc's environment, so go by the user's jobs that
 * it may have been run from. If they disagree, only a job with a cleared figure
 * gets a variable: the one that cons_tres would set.
 */
static unsigned int _inherited_by_salloc(const job_record_t *job)
{
	parents_t parents = { .child = job };

	list_for_each(job_list, _add_possible_parent, &parents);
	if (parents.variables && !(parents.variables & (parents.variables - 1)))
		return parents.variables;
	return (job->bit_flags & JOB_PER_CPU_CLEARED) ?
		       VARIABLE(AVAIL_PER_CPU) :
		       0;
}

/* A srun that makes its own job takes its figure from the controller. */
static bool _made_by_srun(const job_record_t *job)
{
	return !job->batch_flag &&
	       typed_command(job->details->submit_line, "srun");
}

/* The variables that the job's srun would find, and that are not the job's. */
static unsigned int _foreign(job_record_t *job, job_record_t *reader)
{
	if (settings.observe || _exported(job) || _made_by_srun(reader))
		return 0;
	if (!reader->batch_flag)
		return _inherited_by_salloc(job);
	return _inherited_by_script(reader) |
	       ((reader != job) ? _exported(reader) : 0);
}

static void _set(job_record_t *reader, const char *name, const char *suffix,
		 const char *value)
{
	char *full_name = xstrdup_printf("%s%s", name, suffix);

	env_sup_set(reader, full_name, value);
	xfree(full_name);
}

/* Describe a job in the environment of the reader: itself, or its leader. */
static void _describe(job_record_t *job, job_record_t *reader,
		      const char *suffix)
{
	const job_resources_t *resources = job->job_resrcs;
	unsigned int foreign = _foreign(job, reader);
	char *held = node_figures_format(resources->memory_allocated,
					 resources->nhosts);

	_set(reader, HELD_MEMORY_VARIABLE, suffix, held);
	free(held);
	for (size_t unit = 0; unit < ARRAY_SIZE(step_variables); unit++)
		if (foreign & VARIABLE(unit))
			_set(reader, step_variables[unit], suffix, "0");
}

static void _describe_component(job_record_t *job, job_record_t *leader)
{
	char *suffix =
		xstrdup_printf(HET_GROUP_SUFFIX "%u", job->het_job_offset);

	_describe(job, leader, suffix);
	xfree(suffix);
}

/*
 * sbatch and srun read only the leader's variables. Components start in any
 * order. They are found by id, as Slurm may hold the lock of het_job_list.
 */
static void _tell_leader(job_record_t *job)
{
	job_record_t *leader = find_job_record(job->het_job_id), *next;

	if (!leader || !_has_started(leader) ||
	    (!leader->batch_flag && !_made_by_srun(leader)))
		return;
	_describe_component(job, leader);
	for (uint32_t id = job->job_id + 1;
	     (job == leader) && (next = find_job_record(id)) &&
	     (next->het_job_id == job->het_job_id);
	     id++)
		if (_has_started(next))
			_describe_component(next, leader);
}

extern void environment_write(job_record_t *job)
{
	/*
	 * Only the leader of a batch job has a script. srun would give the
	 * leader's plain variable to the tasks of every component.
	 */
	if (!job->het_job_id ||
	    (job->batch_flag ? !job->het_job_offset : !_made_by_srun(job)))
		_describe(job, job, "");
	if (job->het_job_id)
		_tell_leader(job);
}

extern void environment_erase(job_record_t *job)
{
	if (!job->details)
		return;
	env_sup_remove(job, HELD_MEMORY_VARIABLE);
	env_sup_remove(job, STEP_PREFIX);
}
