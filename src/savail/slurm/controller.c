/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Talking to slurmctld. */

#include "slurm/controller.h"

#include <errno.h>
#include <stdlib.h>

#include "slurm/conf_guard.h"
#include "util/exit_status.h"

void controller_read_conf(void)
{
	static bool done;
	const char *path = getenv("SLURM_CONF");

	if (done)
		return;
	done = true;

	if (path && !*path)
		die("SLURM_CONF is empty; unset it, or name a slurm.conf");
	if (path) {
		conf_guard_require(path, " (from SLURM_CONF)");
		conf_guard_begin("Slurm cannot use this configuration", true);
	} else {
		conf_guard_begin(
			"found no usable slurm.conf; name one in SLURM_CONF",
			false);
	}
	slurm_init(NULL);
	conf_guard_end();
}

/* A ping fails at once, where any other request would try for a while. */
void controller_connect(void)
{
	static bool answered;
	char *hosts = NULL;
	int cause = 0;

	if (answered)
		return;
	controller_read_conf();

	for (uint32_t i = 0; i < slurm_conf.control_cnt; i++) {
		answered = (slurm_ping((int) i) == SLURM_SUCCESS);
		if (answered) {
			xfree(hosts);
			return;
		}
		cause = errno;
		xstrfmtcat(hosts, "%s%s", i ? " or " : "",
			   slurm_conf.control_machine[i]);
	}
	die("cannot reach slurmctld on %s, port %u: %s", hosts,
	    slurm_conf.slurmctld_port, slurm_strerror(cause));
}

void controller_fail(const char *what)
{
	int cause = errno;

	if ((cause == ESLURM_ACCESS_DENIED) ||
	    (cause == ESLURM_USER_ID_MISSING))
		die("no permission to %s: %s", what, slurm_strerror(cause));
	die("cannot %s: %s", what, slurm_strerror(cause));
}

slurm_conf_t *controller_config(void)
{
	slurm_conf_t *config = NULL;

	controller_connect();
	if (slurm_load_ctl_conf(0, &config))
		controller_fail("load the configuration");
	return config;
}

partition_info_msg_t *controller_partitions(void)
{
	partition_info_msg_t *partitions = NULL;

	controller_connect();
	if (slurm_load_partitions(0, &partitions, SHOW_ALL))
		controller_fail("load the partitions");
	return partitions;
}

node_info_msg_t *controller_nodes(void)
{
	node_info_msg_t *nodes = NULL;

	controller_connect();
	if (slurm_load_node(0, &nodes, SHOW_ALL | SHOW_DETAIL))
		controller_fail("load the nodes");
	return nodes;
}

node_info_msg_t *controller_node(const char *name)
{
	node_info_msg_t *nodes = NULL;

	controller_connect();
	if (slurm_load_node_single(&nodes, (char *) name,
				   SHOW_ALL | SHOW_DETAIL))
		controller_fail("load the node");
	if (!nodes || !nodes->record_count || !nodes->node_array[0].name)
		die("Slurm has no node \"%s\"", name);
	return nodes;
}

job_info_msg_t *controller_job(uint32_t job_id, uint16_t show_flags)
{
	static job_info_msg_t none;
	job_info_msg_t *jobs = NULL;

	controller_connect();
	if (compat_load_job(&jobs, job_id, SHOW_ALL | show_flags) &&
	    (errno != ESLURM_INVALID_JOB_ID))
		controller_fail("load the job");
	return jobs ? jobs : &none;
}

job_info_msg_t *controller_jobs(uint16_t show_flags)
{
	job_info_msg_t *jobs = NULL;

	controller_connect();
	if (slurm_load_jobs(0, &jobs, SHOW_ALL | show_flags))
		controller_fail("load the jobs");
	return jobs;
}
