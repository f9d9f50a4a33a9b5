/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A job's bill. libslurm's reader of the weights needs slurmctld's table of
 * TRES, and so cannot be used here.
 */

#include "slurm/billing.h"

#include <stdlib.h>

#include "slurm/tres.h"

static bool _has_type(const char *tres, const char *type)
{
	return (strcspn(tres, "/") == strlen(type)) &&
	       !strncmp(tres, type, strlen(type));
}

/* Such as "0.25G": so much for each GB. */
static double _weight(const char *tres, const char *text)
{
	bool in_mb = _has_type(tres, "mem") || _has_type(tres, "bb");
	char *suffix;
	double weight = strtod(text, &suffix);

	return weight /
	       (double) (in_mb ? tres_unit_mb(*suffix) : tres_unit(*suffix));
}

static bool _only_largest(uint16_t flags, const char *tres)
{
	bool but_for_gres = flags & PRIORITY_FLAGS_MAX_TRES_GRES;
	bool largest = but_for_gres || (flags & PRIORITY_FLAGS_MAX_TRES);

	if (_has_type(tres, "gres"))
		return largest && !but_for_gres;
	return largest && (_has_type(tres, "cpu") || _has_type(tres, "mem") ||
			   _has_type(tres, "node"));
}

/* Of two weights for one TRES, Slurm takes the last. */
static struct billing_weight *_find_or_add(struct billing *billing,
					   const char *tres)
{
	for (uint32_t i = 0; i < billing->count; i++)
		if (!strcmp(billing->weights[i].tres, tres))
			return &billing->weights[i];
	xrecalloc(billing->weights, billing->count + 1,
		  sizeof(*billing->weights));
	billing->weights[billing->count].tres = xstrdup(tres);
	return &billing->weights[billing->count++];
}

struct billing billing_read(const slurm_conf_t *config,
			    const partition_info_t *partition)
{
	const char *list = partition->billing_weights_str;
	char *copy = xstrdup((list && *list) ? list : "cpu=1"), *rest = copy;
	struct billing billing = { 0 };
	char *value;

	while ((value = strsep(&rest, ","))) {
		char *tres = strsep(&value, "=");
		struct billing_weight *weight;

		xstrtolower(tres);
		if (!value || _has_type(tres, "billing"))
			continue;
		weight = _find_or_add(&billing, tres);
		weight->weight = _weight(tres, value);
		weight->only_largest =
			_only_largest(config->priority_flags, tres);
	}
	xfree(copy);
	return billing;
}

void billing_free(struct billing *billing)
{
	for (uint32_t i = 0; i < billing->count; i++)
		xfree(billing->weights[i].tres);
	xfree(billing->weights);
}

void bill_add(struct bill *bill, const struct billing_weight *weight,
	      uint64_t count)
{
	double cost = weight->weight * (double) count;

	if (weight->only_largest)
		bill->largest = MAX(bill->largest, cost);
	else
		bill->sum += cost;
}

uint64_t bill_total(const struct bill *bill)
{
	double total = bill->sum + bill->largest;

	return (total > 0) ? (uint64_t) MIN(total, 0x1p63) : 0;
}
