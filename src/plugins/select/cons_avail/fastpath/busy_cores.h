/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counting a node's cores in use, from the rows of cons_tres's partitions. */

#ifndef CONS_AVAIL_BUSY_CORES_H
#define CONS_AVAIL_BUSY_CORES_H

#include "slurm/job_test.h"

typedef struct {
	bitstr_t ***rows; /* each has a bitmap of cores, or NULL, by node */
	uint32_t row_count;
	bitstr_t *scratch;
} busy_cores_t;

/* Valid until cons_tres is next asked. May drop the test's last answer. */
extern busy_cores_t busy_cores_read(const job_test_t *test);
extern void busy_cores_free(busy_cores_t *busy);

/* These two leave out specialized cores. */
extern uint32_t busy_cores_count(busy_cores_t *busy, const node_record_t *node);
extern uint32_t busy_cores_most(const node_record_t *node);

#endif
