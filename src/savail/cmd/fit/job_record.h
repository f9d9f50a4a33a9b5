/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The record that the controller would show for a submission. */

#ifndef SAVAIL_JOB_RECORD_H
#define SAVAIL_JOB_RECORD_H

#include "model/job_request.h"
#include "slurm/submission.h"

/*
 * The request as job_request_read() gives it, on a record with no job id that
 * is left to the exit. hosts, unless NULL, are exactly the nodes to run on.
 */
struct job_request job_record_request(const struct cluster_state *cluster,
				      const struct submission *submission,
				      const partition_info_t *partition,
				      const char *hosts);

#endif
