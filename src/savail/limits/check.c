/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A request set against all its limits. */

#include "limits/owners.h"
#include "model/placement.h"

static const char *_unseen(const struct limits *limits)
{
	const struct job_accounting *accounting = &limits->accounting;
	const slurmdb_assoc_rec_t *top = accounting->assoc, *parent;
	bool private =
		limits->cluster->config->private_data & PRIVATE_DATA_USAGE;

	if (!accounting->info)
		return "The controller did not show you the limits of any QOS or association";
	if (!top && private)
		return "PrivateData=usage hides the limits of the job's association";
	if (!top)
		return "The controller shows no association for this user and account";
	while ((parent = job_accounting_parent(accounting, top)))
		top = parent;
	if (top->parent_id && private)
		return "PrivateData=usage hides the limits of the accounts above the job's association";
	return NULL;
}

static uint32_t _gravity(const struct limit *limit)
{
	return (limit->certain << 2) | (limit->refuses << 1) | limit->never;
}

/* Limits that are as grave stay in the order in which they were found. */
static void _sort(struct limits *limits)
{
	struct limit *list = limits->exceeded;

	for (uint32_t i = 1; i < limits->count; i++) {
		struct limit limit = list[i];
		uint32_t j = i;

		for (; j && (_gravity(&list[j - 1]) < _gravity(&limit)); j--)
			list[j] = list[j - 1];
		list[j] = limit;
	}
}

struct limits limits_check(const struct cluster_state *cluster,
			   const struct job_request *request)
{
	const slurm_conf_t *config = cluster->config;
	bool enforced =
		config->accounting_storage_enforce & ACCOUNTING_ENFORCE_LIMITS;
	struct limits limits = {
		.cluster = cluster,
		.request = *request,
		.most_mb = UINT64_MAX,
		.most_nodes = UINT32_MAX,
		.placed = placement_find(cluster, request, request->in_force),
	};

	/* A QOS may lift a partition's limits even if its own are ignored. */
	limits_check_partition(&limits);
	if (xstrstr(config->accounting_storage_type, "slurmdbd") &&
	    (enforced || limits.count)) {
		limits.accounting =
			job_accounting_load(request->job, request->partition);
		limits.count = 0;
		limits_check_partition(&limits);
		if (enforced)
			limits.unseen = _unseen(&limits);
		if (enforced && limits.accounting.info)
			limits_check_accounting(&limits);
	}

	_sort(&limits);
	for (uint32_t i = 0; i < limits.count; i++) {
		const struct limit *limit = &limits.exceeded[i];

		limits.over_now |= limit->certain;
		limits.never |= limit->certain && limit->never;
		limits.refused |= limit->refuses;
	}
	return limits;
}

void limits_free(struct limits *limits)
{
	job_memory_free(&limits->placed);
	xfree(limits->exceeded);
}
