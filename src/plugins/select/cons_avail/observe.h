/* SPDX-License-Identifier: GPL-2.0-or-later */
/* cons_avail_observe: let cons_tres decide, and log where we would differ. */

#ifndef CONS_AVAIL_OBSERVE_H
#define CONS_AVAIL_OBSERVE_H

#include "slurm/job_test.h"

/* cons_tres's answer to a question, whose request is not filled in yet. */
extern int observe_test(const job_test_t *question);

/* Log how the start that follows the last answer would have differed. */
extern void observe_start(job_record_t *job);

/* Free what is kept of the last answer. */
extern void observe_forget(void);

/* Log a manual resume that would have been refused. */
extern void observe_resume(job_record_t *job, job_record_t *blocker);

#endif
