/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Talking to slurmctld. Each function makes one request, after a ping before
 * the first, and dies with a clear message if it fails. Hidden partitions and
 * their nodes and jobs are included, as far as PrivateData allows.
 *
 * Free the replies with Slurm's functions, or leave them to the exit.
 */

#ifndef SAVAIL_CONTROLLER_H
#define SAVAIL_CONTROLLER_H

#include "util/compat.h"

/*
 * Have libslurm read the slurm.conf that Slurm's own commands would. Only the
 * first call counts, and the functions below make it themselves.
 */
void controller_read_conf(void);

/* Make sure that a controller answers, before a request of your own. */
void controller_connect(void);

/* Die of the request that just failed. what is such as "load the nodes". */
_Noreturn void controller_fail(const char *what);

slurm_conf_t *controller_config(void);
partition_info_msg_t *controller_partitions(void);

/* Records without a name are holes, kept so that node indexes hold. */
node_info_msg_t *controller_nodes(void);

/* Exactly one record; dies if there is no such node. */
node_info_msg_t *controller_node(const char *name);

/* show_flags, such as SHOW_DETAIL, are added to SHOW_ALL. */
job_info_msg_t *controller_jobs(uint16_t show_flags);

/* The same for one job, array or heterogeneous job. Not to be freed. */
job_info_msg_t *controller_job(uint32_t job_id, uint16_t show_flags);

#endif
