/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Talking to slurmctld. */

#include "controller.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "status.h"

/* libslurm would wait a minute for a missing file to appear. */
static void _require_file(const char *path, const char *origin)
{
	struct stat status;

	if (stat(path, &status) || access(path, R_OK))
		die("cannot read %s%s: %s", path, origin, strerror(errno));
	if (S_ISDIR(status.st_mode))
		die("cannot read %s%s: %s", path, origin, strerror(EISDIR));
}

void controller_read_conf(const char *path)
{
	static bool done;
	const char *from_environment = getenv("SLURM_CONF");

	if (done)
		return;
	done = true;

	if (path)
		_require_file(path, "");
	else if (from_environment)
		_require_file(from_environment, " (from SLURM_CONF)");

	status_explain_fatal((path || from_environment) ?
				     "Slurm cannot use this configuration" :
				     "found no usable slurm.conf; "
				     "name one in SLURM_CONF");
	slurm_init(path);
	status_explain_fatal(NULL);
}

/* A ping fails at once, where any other request would try for a while. */
void controller_connect(void)
{
	static bool answered;
	char *hosts = NULL;
	int cause = 0;

	if (answered)
		return;
	controller_read_conf(NULL);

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

job_info_msg_t *controller_jobs(uint16_t show_flags)
{
	job_info_msg_t *jobs = NULL;

	controller_connect();
	if (slurm_load_jobs(0, &jobs, SHOW_ALL | show_flags))
		controller_fail("load the jobs");
	return jobs;
}
