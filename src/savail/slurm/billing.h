/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's bill, by a partition's TRESBillingWeights. */

#ifndef SAVAIL_BILLING_H
#define SAVAIL_BILLING_H

#include "util/compat.h"

struct billing_weight {
	char *tres; /* in lower case, such as "mem" or "gres/gpu" */
	double weight; /* for each unit, which for memory is one MB */
	bool only_largest; /* of such weights counts, as with MAX_TRES */
};

struct billing {
	struct billing_weight *weights;
	uint32_t count;
};

struct bill {
	double sum;
	double largest;
};

/* Where the partition has no weights, a job pays for its CPUs. */
struct billing billing_read(const slurm_conf_t *config,
			    const partition_info_t *partition);

void billing_free(struct billing *billing);

/* Charge for count units of the weight's TRES. */
void bill_add(struct bill *bill, const struct billing_weight *weight,
	      uint64_t count);

/* The job's billing TRES. */
uint64_t bill_total(const struct bill *bill);

#endif
