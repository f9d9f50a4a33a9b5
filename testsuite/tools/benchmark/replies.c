/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Loads Slurm's replies as savail does, and only keeps them: the part of
 * savail's cost that any client would have.
 *
 *   replies REQUEST...   each is named as in sdiag
 */

#include <err.h>
#include <stdlib.h>
#include <string.h>

#define SLURM_BACKWARD_COMPAT /* slurm_load_job() by number, from 26.05 */
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>

static int _load(const char *request)
{
	static slurm_conf_t *config;
	static partition_info_msg_t *partitions;
	static job_info_msg_t *jobs;
	static node_info_msg_t *nodes;
	static reserve_info_msg_t *reservations;
	const uint16_t detail = SHOW_ALL | SHOW_DETAIL;

	if (!strcmp(request, "REQUEST_PING"))
		return slurm_ping(0);
	if (!strcmp(request, "REQUEST_BUILD_INFO"))
		return slurm_load_ctl_conf(0, &config);
	if (!strcmp(request, "REQUEST_PARTITION_INFO"))
		return slurm_load_partitions(0, &partitions, SHOW_ALL);
	if (!strcmp(request, "REQUEST_JOB_INFO"))
		return slurm_load_jobs(0, &jobs, detail | SHOW_LOCAL);
	if (!strcmp(request, "REQUEST_JOB_INFO_SINGLE"))
		return slurm_load_job(&jobs, 1, detail | SHOW_LOCAL);
	if (!strcmp(request, "REQUEST_NODE_INFO"))
		return slurm_load_node(0, &nodes, detail);
	if (!strcmp(request, "REQUEST_NODE_INFO_SINGLE"))
		return slurm_load_node_single(&nodes, "n1", detail);
	if (!strcmp(request, "REQUEST_RESERVATION_INFO"))
		return slurm_load_reservations(0, &reservations);
	errx(EXIT_FAILURE, "cannot repeat %s", request);
}

int main(int argc, char **argv)
{
	slurm_init(NULL);
	for (int i = 1; i < argc; i++) {
		if (_load(argv[i])) {
			slurm_perror(argv[i]);
			return EXIT_FAILURE;
		}
	}
	return EXIT_SUCCESS;
}
