/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The licenses that a job lacks, and the jobs that hold them. */

#ifndef SAVAIL_LICENSES_H
#define SAVAIL_LICENSES_H

#include "slurm/cluster_state.h"

struct license_shortage {
	const char *name; /* NULL if none lacks */
	uint32_t needed, total, in_use;
};

/* Makes one request, or dies, if the job asks for any license. */
struct license_shortage licenses_lacking(const job_info_t *job);

/* The figures, and who holds the licenses. xfree() the result. */
char *licenses_describe(const struct license_shortage *lack,
			const job_info_msg_t *jobs);

#endif
