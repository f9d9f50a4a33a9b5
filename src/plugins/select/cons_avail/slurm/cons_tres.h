/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The site's own select/cons_tres, which does the real work. */

#ifndef CONS_AVAIL_CONS_TRES_H
#define CONS_AVAIL_CONS_TRES_H

#include "slurm/entry_points.h"

#define AS_MEMBER(type, name, parameters, arguments, failure) \
	type(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */

typedef struct {
	/* Its usage tables. Valid only in slurmctld. */
	node_use_record_t **node_usage; /* by node index */
	part_res_record_t **partitions;
	ALL_ENTRY_POINTS(AS_MEMBER)
} cons_tres_t;

/* All NULL while cons_tres is not loaded. */
extern cons_tres_t cons_tres;

/* Load and initialise cons_tres, and hold a reference to it. */
extern bool cons_tres_load(void);

extern void cons_tres_unload(void);

/* Whether its partition usage table has the job's cores as allocated. */
extern bool cons_tres_has_cores_allocated(const job_record_t *job);

#endif
