/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What cgroup.conf says of memory. ConstrainSwapSpace is enough by itself:
 * task/cgroup then sets the limit on RAM to that on RAM and swap together.
 */

#include "cmd/check/cgroup_conf.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/check/conf_file.h"
#include "slurm/conf_guard.h"
#include "util/exit_status.h"

#include COMPAT_CGROUP_H

/* Exit statuses that Slurm itself does not use. */
#define CONSTRAINS 10
#define DOES_NOT_CONSTRAIN 11

/* libslurm exports it under this name, but does not declare it. */
extern int slurm_cgroup_conf_init(void);

/* Slurm ends the process if it rejects the file. Returns the exit status. */
static int _parse_in_child(void)
{
	pid_t child = fork();
	int status;

	if (!child) {
		(void) slurm_cgroup_conf_init();
		_exit((slurm_cgroup_conf.constrain_ram_space ||
		       slurm_cgroup_conf.constrain_swap_space) ?
			      CONSTRAINS :
			      DOES_NOT_CONSTRAIN);
	}
	if ((child < 0) || (waitpid(child, &status, 0) < 0))
		die("cannot check cgroup.conf: %s", strerror(errno));
	return WEXITSTATUS(status);
}

struct cgroup_limits cgroup_conf_from_file(void)
{
	char *path = get_extra_conf_path("cgroup.conf");
	struct cgroup_limits limits = { 0 };

	if (access(path, R_OK)) {
		limits.unread = xstrdup_printf("cannot read %s: %s", path,
					       strerror(errno));
	} else {
		int verdict;

		conf_file_begin(path);
		verdict = _parse_in_child();
		if ((verdict != CONSTRAINS) && (verdict != DOES_NOT_CONSTRAIN))
			limits.rejection = conf_guard_take_messages();
		conf_file_end();
		while (xstrchr(limits.rejection, '\n'))
			xstrsubstitute(limits.rejection, "\n", "; ");
		limits.constrains_memory = (verdict == CONSTRAINS);
	}
	xfree(path);
	return limits;
}

static int _read_pair(void *x, void *constrains)
{
	const config_key_pair_t *pair = x;

	if (!xstrcmp(pair->name, "ConstrainRAMSpace") ||
	    !xstrcmp(pair->name, "ConstrainSwapSpace"))
		*(bool *) constrains |= !xstrcasecmp(pair->value, "yes");
	return 0;
}

struct cgroup_limits cgroup_conf_from_controller(const slurm_conf_t *conf)
{
	struct cgroup_limits limits = { 0 };

	if (!conf->cgroup_conf || !list_for_each(conf->cgroup_conf, _read_pair,
						 &limits.constrains_memory))
		limits.unread = xstrdup("slurmctld does not publish it");
	return limits;
}
