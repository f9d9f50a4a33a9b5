/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's bill, by a partition's TRESBillingWeights. */

#ifndef SAVAIL_BILLING_H
#define SAVAIL_BILLING_H

#include "util/compat.h"

struct billing {
	struct billing_weight *weights; /* NULL: a job pays for its CPUs */
	uint32_t count;
};

/* Needs accounting_connect(). The result is left to the exit. */
struct billing billing_read(const slurm_conf_t *config,
			    const partition_info_t *partition);

/* The billing TRES of an accounting record's AllocTRES, had it held mb. */
uint64_t billing_of(const struct billing *billing, const char *tres,
		    uint64_t mb);

#endif
