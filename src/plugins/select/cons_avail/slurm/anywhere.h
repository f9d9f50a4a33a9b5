/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whether a job could ever run, on any of the nodes that it may use.
 *
 * Slurm asks about one partition at a time, and often about only some of its
 * nodes. Before the plugin turns those down in favour of better ones, it has to
 * know that better ones exist.
 */

#ifndef CONS_AVAIL_ANYWHERE_H
#define CONS_AVAIL_ANYWHERE_H

#include "slurm/job_test.h"

/* Takes out of probe->nodes those that are of no interest. */
typedef void (*anywhere_narrow_f)(const job_test_t *probe);

/*
 * Probe with ask() in each partition where Slurm would try the job, on the
 * nodes that narrow() leaves. They have their full size, whatever they have
 * lost.
 */
extern bool anywhere_fits(const job_test_t *test, anywhere_narrow_f narrow,
			  job_test_f ask);

#endif
