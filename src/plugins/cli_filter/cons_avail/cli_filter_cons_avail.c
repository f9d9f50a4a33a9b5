/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * cli_filter/cons_avail: what select/cons_avail cannot do from the controller.
 * It runs in sbatch, salloc and srun.
 *
 * 1. A new job, or a step in another job, does not inherit the memory variables
 *    of the job in which the command runs.
 * 2. CONS_AVAIL_MEM_PER_NODE reaches a step's tasks whatever --export says, and
 *    is never that of another component.
 * 3. From 25.05, a step is not charged with more than its job holds.
 *
 * The third is needed because Slurm gives a plain srun the per-CPU figure times
 * all CPUs of its nodes, and no longer lets a select plugin lower that. In
 * "-n2 --exclusive --mem-per-cpu=1200" on 16 CPUs the step would be accounted
 * with 19200 MB, and have that as its RLIMIT_RSS. The filter gives such a step
 * a figure of 0, which means the job's 2400.
 *
 * It refuses no command. It reads options only by name, through Slurm's own
 * functions, so it works unchanged under another micro release.
 */

#include "config.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "slurm/slurm.h"

#include "src/common/plugin.h"
#include "src/common/proc_args.h"
#include "src/common/slurm_opt.h"
#include "src/common/xmalloc.h"
#include "src/common/xstring.h"

#include "avail_math.h"
#include "node_figures.h"
#include "slurm_release.h"

const char plugin_name[] = "The companion of select/cons_avail";
const char plugin_type[] = "cli_filter/cons_avail";

/* Protected, so that we never write to another plugin's. */
__attribute__((visibility("protected"))) uint32_t plugin_version =
	SLURM_VERSION_NUMBER;

/*
 * The loader reads plugin_version after dlopen(), and wants its own. Were it to
 * refuse us, no job could be submitted. Every command needs hash/k12.
 */
__attribute__((constructor)) static void _adopt_running_version(void)
{
	const char *symbol = "plugin_version";
	void *running = NULL;
	plugin_handle_t handle =
		plugin_load_and_link("hash/k12", 1, &symbol, &running);

	if (handle == PLUGIN_INVALID_HANDLE)
		return;
	if (RELEASE_SERIES(*(uint32_t *) running) ==
	    RELEASE_SERIES(SLURM_VERSION_NUMBER))
		plugin_version = *(uint32_t *) running;
	dlclose(handle);
}

static void _unset_all(const char *prefix)
{
	for (size_t i = 0; environ[i];) {
		char *name, *entry = environ[i];

		if (strncmp(entry, prefix, strlen(prefix)) != 0) {
			i++;
			continue;
		}
		name = xstrndup(entry, strcspn(entry, "="));
		unsetenv(name);
		xfree(name);
		/* An entry with no "=" stays. */
		i += (environ[i] == entry);
	}
}

static bool _option_is(slurm_opt_t *opt, const char *name, const char *wanted)
{
	char *value = slurm_option_get(opt, name);
	bool is = !xstrcmp(value, wanted);

	xfree(value);
	return is;
}

/* Zero if it is not set. Memory comes as, say, "1200M" or "2G". */
static uint64_t _option_number(slurm_opt_t *opt, const char *name, bool memory)
{
	char *value;
	uint64_t number;

	if (!slurm_option_isset(opt, name) ||
	    !(value = slurm_option_get(opt, name)))
		return 0;
	number = memory ? str_to_mbytes(value) : strtoull(value, NULL, 10);
	xfree(value);
	return number;
}

static bool _is_srun(slurm_opt_t *opt)
{
	return _option_is(opt, "exact", "set") ||
	       _option_is(opt, "exact", "unset");
}

/* A component's own variable, or else the job's. */
static const char *_variable(const char *name, int het_group)
{
	char *own = xstrdup_printf("%s" HET_GROUP_SUFFIX "%d", name, het_group);
	const char *value = getenv(own);

	xfree(own);
	return value ? value : getenv(name);
}

/*
 * Whether the step takes all CPUs of its nodes, and goes by a per-CPU figure.
 */
static bool _is_plain(slurm_opt_t *opt)
{
	static const char *const others[] = { "cpus-per-task", "cpus-per-gpu",
					      "mem", "mem-per-gpu" };
	char *per_task = slurm_option_get(opt, "tres-per-task");
	bool plain =
		_option_is(opt, "exact", "unset") && !xstrstr(per_task, "cpu");

	xfree(per_task);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		plain &= !slurm_option_isset(opt, others[i]);
	return plain;
}

/*
 * Whether Slurm would charge the step with more than the job holds on a node. A
 * step whose tasks alone need more than the job has is left for Slurm to
 * refuse.
 */
static bool _is_overcharged(slurm_opt_t *opt, int het_group)
{
	struct node_figures held = { .text = _variable(HELD_MEMORY_VARIABLE,
						       het_group) };
	struct node_figures cpus = {
		.text = _variable("SLURM_JOB_CPUS_PER_NODE", het_group)
	};
	uint64_t mb = _option_number(opt, "mem-per-cpu", true), total_mb = 0;
	uint64_t tasks = slurm_option_isset(opt, "overcommit") ?
				 1 :
				 _option_number(opt, "ntasks", false);
	bool over = false;

	for (int node = 0; (node < UINT16_MAX) && node_figures_next(&held) &&
			   node_figures_next(&cpus);
	     node++) {
		over |= (held.figure &&
			 (avail_mul(mb, cpus.figure) > held.figure));
		total_mb = avail_add(total_mb, held.figure);
	}
	return over && (avail_mul(mb, tasks) <= total_mb);
}

static void _export_held_memory(slurm_opt_t *opt)
{
	char *own, *wider;

	if (!slurm_option_isset(opt, "export"))
		return;
	own = slurm_option_get(opt, "export");
	if (!xstrstr(own, HELD_MEMORY_VARIABLE) && xstrcasecmp(own, "ALL")) {
		wider = xstrdup_printf(HELD_MEMORY_VARIABLE ",%s", own);
		slurm_option_set(opt, "export", wider, false);
		xfree(wider);
	}
	xfree(own);
}

/* With --jobid, the environment describes another job than the step's. */
static void _forget_own_job(slurm_opt_t *opt)
{
	static const char *const options[][2] = {
		{ "mem", "SLURM_MEM_PER_NODE" },
		{ "mem-per-cpu", "SLURM_MEM_PER_CPU" },
		{ "mem-per-gpu", "SLURM_MEM_PER_GPU" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		const char *name = options[i][0],
			   *value = getenv(options[i][1]);

		if (value &&
		    (_option_number(opt, name, true) == str_to_mbytes(value)))
			slurm_option_reset(opt, name);
	}
	_unset_all("SLURM_MEM_PER_");
	_unset_all(HELD_MEMORY_VARIABLE);
}

/*
 * The tasks of all components of one srun share its environment. If those hold
 * different memory, no one value is true, so the plain variable is left empty.
 * Were it unset, srun would fetch the leader's from the controller.
 */
static void _follow_component(int het_group)
{
	static bool is_later_component;
	const char *own = _variable(HELD_MEMORY_VARIABLE, het_group);

	if (own && !is_later_component)
		setenv(HELD_MEMORY_VARIABLE, own, 1);
	else if (xstrcmp(own, getenv(HELD_MEMORY_VARIABLE)))
		setenv(HELD_MEMORY_VARIABLE, "", 1);
	is_later_component = true;
}

extern int init(void)
{
	return SLURM_SUCCESS;
}

extern int fini(void)
{
	return SLURM_SUCCESS;
}

/* Slurm calls this only for a command that makes a job. */
extern int cli_filter_p_setup_defaults(slurm_opt_t *opt, bool early)
{
	(void) early;
	/*
	 * For srun these are options, which its user may have set on purpose.
	 */
	if (!_is_srun(opt) &&
	    (getenv("SLURM_JOB_ID") || getenv(HELD_MEMORY_VARIABLE)))
		_unset_all("SLURM_MEM_PER_");
	_unset_all(HELD_MEMORY_VARIABLE);
	return SLURM_SUCCESS;
}

extern int cli_filter_p_pre_submit(slurm_opt_t *opt, int het_group)
{
	const char *job_id = getenv("SLURM_JOB_ID");

	if (!_is_srun(opt))
		return SLURM_SUCCESS;

	if (job_id && !_option_is(opt, "jobid", job_id))
		_forget_own_job(opt);
	_follow_component(het_group);
	_export_held_memory(opt);
	if (release_hides_steps(SLURM_VERSION_NUMBER) && _is_plain(opt) &&
	    _is_overcharged(opt, het_group))
		slurm_option_set(opt, "mem-per-cpu", "0", false);
	return SLURM_SUCCESS;
}

extern int cli_filter_p_post_submit(int het_group, uint32_t job_id,
				    uint32_t step_id)
{
	(void) het_group;
	(void) job_id;
	(void) step_id;
	return SLURM_SUCCESS;
}
