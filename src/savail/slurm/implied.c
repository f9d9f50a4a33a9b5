/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What sbatch's options imply for one another. sbatch does this between
 * parsing them and sending the job, partly in code of its own.
 */

#include "slurm/implied.h"

#include <stdlib.h>

#include "src/common/proc_args.h"

#include "slurm/conf_guard.h"
#include "util/exit_status.h"
#include "util/hosts.h"

static void _validate(slurm_opt_t *opt)
{
	conf_guard_begin("sbatch refuses these options", false);
	validate_options_salloc_sbatch_srun(opt);
	if (opt->hint && !validate_hint_option(opt) &&
	    verify_hint(opt->hint, &opt->sockets_per_node,
			&opt->cores_per_socket, &opt->threads_per_core,
			&opt->ntasks_per_core, NULL))
		exit(EXIT_FAILED); /* as the others do */
	conf_guard_end();
}

static void _settle_cpus(slurm_opt_t *opt)
{
	if (!opt->cpus_set)
		return;
	if (opt->cpus_per_task <= 0)
		die("sbatch refuses --cpus-per-task=%d", opt->cpus_per_task);
	opt->pn_min_cpus = MAX(opt->pn_min_cpus, opt->cpus_per_task);
}

static void _read_host_file(char **hosts, const char *path)
{
	char *listed = slurm_read_hostfile(path, (int) NO_VAL);

	if (!listed)
		die("cannot read node names from %s", path);
	xfree(*hosts);
	*hosts = xstrdup(listed);
	free(listed);
}

static void _settle_hosts(slurm_opt_t *opt)
{
	const char *host_file = getenv("SLURM_HOSTFILE");
	hostlist_ptr hosts;

	if (xstrchr(opt->exclude, '/'))
		_read_host_file(&opt->exclude, opt->exclude);
	if (opt->nodefile) {
		_read_host_file(&opt->nodelist, opt->nodefile);
	} else if (xstrchr(opt->nodelist, '/')) {
		_read_host_file(&opt->nodelist, opt->nodelist);
	} else if (!opt->nodelist && host_file) {
		_read_host_file(&opt->nodelist, host_file);
		opt->distribution &= SLURM_DIST_STATE_FLAGS;
		opt->distribution |= SLURM_DIST_ARBITRARY;
	}
	if (!opt->nodelist || strchr(opt->nodelist, '{'))
		return;

	hosts = hosts_new(opt->nodelist);
	if (!opt->ntasks_set && ((opt->distribution & SLURM_DIST_STATE_BASE) ==
				 SLURM_DIST_ARBITRARY)) {
		opt->ntasks = slurm_hostlist_count(hosts);
		opt->ntasks_set = true;
	}
	slurm_hostlist_uniq(hosts);
	if (!opt->nodes_set || !COMPAT_CHOOSES_FROM_NODELIST)
		opt->min_nodes =
			MAX(opt->min_nodes, slurm_hostlist_count(hosts));
	opt->nodes_set = true;
	slurm_hostlist_destroy(hosts);
}

static void _multiply_tasks(slurm_opt_t *opt, int factor)
{
	if (factor == (int) NO_VAL)
		return;
	if (__builtin_mul_overflow(opt->ntasks, factor, &opt->ntasks))
		die("these options come to more tasks than Slurm can count");
	opt->ntasks_set = true;
}

static void _settle_counts(slurm_opt_t *opt)
{
	bool fixed = !opt->max_nodes || (opt->min_nodes == opt->max_nodes);

	if (opt->max_nodes && (opt->min_nodes > opt->max_nodes))
		die("sbatch refuses at least %d nodes and at most %d",
		    opt->min_nodes, opt->max_nodes);
	if (opt->ntasks_set) {
		if (opt->ntasks < opt->min_nodes)
			opt->min_nodes = opt->max_nodes = opt->ntasks;
		opt->max_nodes = MIN(opt->max_nodes, opt->ntasks);
	} else if (fixed && (opt->ntasks_per_node > 0)) {
		if (COMPAT_SBATCH_COUNTS_TASKS) {
			opt->ntasks = opt->min_nodes;
			_multiply_tasks(opt, opt->ntasks_per_node);
		}
	} else if (fixed && (opt->nodes_set || opt->extra_set)) {
		opt->ntasks = MAX(opt->min_nodes, 1);
		_multiply_tasks(opt, opt->sockets_per_node);
		_multiply_tasks(opt, opt->cores_per_socket);
		_multiply_tasks(opt, opt->threads_per_core);
	}
}

static void _refuse_conflicts(slurm_opt_t *opt)
{
	if (((opt->distribution & SLURM_DIST_STATE_BASE) == SLURM_DIST_PLANE) &&
	    ((int64_t) (opt->min_nodes - 1) * opt->plane_size >= opt->ntasks) &&
	    (opt->ntasks_set || !COMPAT_SBATCH_COUNTS_TASKS ||
	     (opt->ntasks_per_node <= 0) || (opt->max_nodes > opt->min_nodes)))
		die("sbatch refuses planes of %u tasks: too few tasks are given for %d nodes",
		    opt->plane_size, opt->min_nodes);
	if (COMPAT_BOUNDS_TASKS_PER_CORE && (opt->threads_per_core > 0) &&
	    (opt->ntasks_per_core > opt->threads_per_core))
		die("sbatch refuses --ntasks-per-core=%d with --threads-per-core=%d",
		    opt->ntasks_per_core, opt->threads_per_core);
}

void implied_settle(slurm_opt_t *opt)
{
	_validate(opt);
	_settle_hosts(opt);
	_refuse_conflicts(opt);
	_settle_cpus(opt);
	_settle_counts(opt);
}
