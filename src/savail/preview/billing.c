/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A job's bill. libslurm's reader of the weights needs slurmctld's table of
 * TRES, and so cannot be used here.
 */

#include "preview/billing.h"

#include <ctype.h>
#include <stdlib.h>

#include "slurm/accounting.h"

struct billing_weight {
	uint32_t id;
	double weight;
	bool only_largest; /* of such weights, under PriorityFlags=MAX_TRES */
};

/* Such as "0.25G": so much for each GB. */
static double _weight(const char *name, const char *text)
{
	bool in_mb = !xstrcasecmp(name, "mem") || !xstrncasecmp(name, "bb/", 3);
	const char *units = in_mb ? "MGTP" : " KMGTP", *unit;
	char *suffix;
	double weight = strtod(text, &suffix);

	if (*suffix && (unit = strchr(units, toupper(*suffix))))
		weight /= (double) (UINT64_C(1) << (10 * (unit - units)));
	return weight;
}

static bool _only_largest(uint16_t flags, const char *name, uint32_t id)
{
	if ((id == TRES_CPU) || (id == TRES_MEM) || (id == TRES_NODE))
		return flags &
		       (PRIORITY_FLAGS_MAX_TRES | PRIORITY_FLAGS_MAX_TRES_GRES);
	return (flags & PRIORITY_FLAGS_MAX_TRES) &&
	       !xstrncasecmp(name, "gres/", strlen("gres/"));
}

struct billing billing_read(const slurm_conf_t *config,
			    const partition_info_t *partition)
{
	char *copy = xstrdup(partition->billing_weights_str), *rest = copy;
	struct billing billing = { 0 };
	char *value;

	while ((value = strsep(&rest, ","))) {
		const char *name = strsep(&value, "=");
		uint32_t id = accounting_tres_id(name);

		if (!value || !id || (id == TRES_BILLING))
			continue;
		xrecalloc(billing.weights, billing.count + 1,
			  sizeof(*billing.weights));
		billing.weights[billing.count++] = (struct billing_weight){
			id, _weight(name, value),
			_only_largest(config->priority_flags, name, id)
		};
	}
	xfree(copy);
	return billing;
}

uint64_t billing_of(const struct billing *billing, const char *tres,
		    uint64_t mb)
{
	double sum = 0, largest = 0;

	if (!billing->weights)
		return accounting_tres(tres, TRES_CPU);
	for (uint32_t i = 0; i < billing->count; i++) {
		const struct billing_weight *each = &billing->weights[i];
		uint64_t count = (each->id == TRES_MEM) ?
					 mb :
					 accounting_tres(tres, each->id);
		double part = each->weight * (double) count;

		if (each->only_largest)
			largest = MAX(largest, part);
		else
			sum += part;
	}
	sum += largest;
	return (sum > 0) ? (uint64_t) MIN(sum, 0x1p63) : 0;
}
