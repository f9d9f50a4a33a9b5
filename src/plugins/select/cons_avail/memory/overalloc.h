/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Promise 2: a node never hands out more memory than it has. */

#ifndef CONS_AVAIL_OVERALLOC_H
#define CONS_AVAIL_OVERALLOC_H

#include "slurm/compat.h"

/* The first node that lacks what the job's resources give it, or NULL. */
extern node_record_t *overalloc_find_node(const job_record_t *job);

#endif
