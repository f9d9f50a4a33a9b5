/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Under cons_avail_check_shortlist: whether a question leaves a job's record as
 * it should.
 *
 * The record, its details and its GRES requests are compared byte by byte, so
 * this finds a field that a new release of cons_tres has begun to write.
 */

#ifndef CONS_AVAIL_RECORD_CHECK_H
#define CONS_AVAIL_RECORD_CHECK_H

#include "slurm/compat.h"

typedef struct record_check record_check_t;

typedef enum {
	RECORD_CHECK_PROBE, /* it may only drop the last answer's resources */
	RECORD_CHECK_ANSWER /* it may also write what Slurm expects of it */
} record_check_kind_t;

/* Copy the record. Outside the check mode this does nothing, and gives NULL. */
extern record_check_t *record_check_begin(job_record_t *job,
					  record_check_kind_t kind);

/* Log an error for a change that is not allowed, and free the copy. */
extern void record_check_end(record_check_t *check);

#endif
