/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Requests for which cons_tres finds nodes, and then cannot place the tasks. */

#ifndef SAVAIL_DIAGNOSIS_DEALING_H
#define SAVAIL_DIAGNOSIS_DEALING_H

#include "model/partition_fit.h"

/* Whether MaxMemPerCPU adds too few for --ntasks-per-node on so many nodes. */
bool dealing_lacks_added_cpus(const struct job_request *request,
			      uint32_t nodes);

/*
 * What in the request can do that, with figures and advice, or NULL. Only Slurm
 * can tell whether it does. xfree() the result.
 */
char *dealing_describe(const struct partition_fit *part_fit);

#endif
