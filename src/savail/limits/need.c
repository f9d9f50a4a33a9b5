/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How much of one TRES a request counts for under a limit. */

#include "limits/need.h"

#include "avail_math.h"
#include "model/node_types.h"
#include "slurm/billing.h"
#include "slurm/tres.h"

static bool _read_gres(const char *tres, struct gres *gres)
{
	return tres_next_gres(&tres, gres);
}

static uint64_t _count_in(const char *list, const struct gres *wanted)
{
	uint64_t count = 0;
	struct gres gres;

	while (tres_next_gres(&list, &gres))
		if (gres_is_in_tres(&gres, wanted))
			count = avail_add(count, gres.count);
	return count;
}

static uint64_t _gres_on(const struct job_request *request,
			 const struct gres *gres, uint32_t nodes)
{
	const job_info_t *job = request->job;

	return avail_max(
		_count_in(job->tres_per_job, gres),
		avail_max(avail_mul(_count_in(job->tres_per_node, gres), nodes),
			  avail_mul(_count_in(job->tres_per_task, gres),
				    request->sizing.tasks)));
}

static uint64_t _asked(const struct job_request *request, const char *tres)
{
	static const struct gres gpu = { .name = "gpu" };
	const struct avail_request *sizing = &request->sizing;
	uint64_t shown = tres_count(request->job->tres_req_str, tres);
	uint64_t cpus = avail_mul(request->tasks, sizing->cpus_per_task);
	const uint64_t units[] = {
		[AVAIL_PER_NODE] = request->min_nodes,
		[AVAIL_PER_CPU] = cpus,
		[AVAIL_PER_GPU] = _gres_on(request, &gpu, request->min_nodes),
	};
	struct gres gres;

	if (!strcmp(tres, "cpu"))
		return avail_max(shown, cpus);
	if (!strcmp(tres, "node"))
		return request->min_nodes;
	if (!strcmp(tres, "mem") && sizing->mb)
		return avail_mul(sizing->mb, units[sizing->unit]);
	if (_read_gres(tres, &gres))
		return avail_max(shown,
				 _gres_on(request, &gres, request->min_nodes));
	return shown;
}

/* What the job takes of a node that it has whole; zero if that is not all. */
static uint64_t _all_of(const struct job_request *request,
			const node_info_t *node, const char *tres)
{
	struct gres gres;

	if (!request->sizing.whole_node)
		return 0;
	if (!strcmp(tres, "cpu"))
		return job_request_share(request, node).cpus;
	if (_read_gres(tres, &gres))
		return gres_count_tres(node->gres, &gres);
	return 0;
}

static uint64_t _placed(const struct limits *limits, const char *tres)
{
	const struct job_memory *placed = &limits->placed;
	uint64_t sum = 0;
	struct gres gres;

	if (!strcmp(tres, "node"))
		return placed->count;
	if (!strcmp(tres, "mem"))
		return avail_total_mb(placed->shares, placed->count, 0);
	for (uint32_t i = 0; i < placed->count; i++)
		sum = avail_add(sum, !strcmp(tres, "cpu") ?
					     placed->shares[i].cpus :
					     _all_of(&limits->request,
						     placed->nodes[i], tres));
	if (_read_gres(tres, &gres))
		return avail_max(
			sum, _gres_on(&limits->request, &gres, placed->count));
	return sum;
}

static bool _names_its_nodes(const struct limits *limits)
{
	uint32_t named = 0;

	for_each_index(index, limits->request.job->req_node_inx)
		named++;
	return named == limits->placed.count;
}

/* As if every node of the job were of the type where it takes least. */
static uint64_t _least(const struct limits *limits, const char *tres,
		       struct need need)
{
	struct job_request request =
		job_request_under(&limits->request, limits->request.in_force);
	const struct node_types *types = node_types_get(
		limits->cluster, request.partition, request.job->features);
	bool memory = !strcmp(tres, "mem");
	uint64_t least = UINT64_MAX;

	if ((types->count <= 1) || _names_its_nodes(limits))
		return need.placed;
	for (uint32_t i = 0; i < types->count; i++) {
		const node_info_t *node = types->types[i].nodes[0];
		struct avail_share share = job_request_share(&request, node);

		least = avail_min(least,
				  memory ? avail_least_hold(&request.sizing,
							    &share,
							    request.max_nodes) :
					   _all_of(&request, node, tres));
	}
	least = avail_mul(least, request.min_nodes);
	/* For --mem=0, ReqTRES counts the partition's first node. */
	if (!memory || request.sizing.mb)
		least = avail_max(least, need.asked);
	return avail_min(least, need.placed);
}

static struct need _need(const struct limits *limits, const char *tres)
{
	struct need need = { .asked = _asked(&limits->request, tres) };

	need.placed = limits->placed.fits ? _placed(limits, tres) : 0;
	if (need.placed)
		need.least = _least(limits, tres, need);
	else
		need.placed = need.least = need.asked;
	return need;
}

static struct need _billing(const struct limits *limits)
{
	struct billing billing = billing_read(limits->cluster->config,
					      limits->request.partition);
	struct bill asked = { 0 }, placed = { 0 }, least = { 0 };

	for (uint32_t i = 0; i < billing.count; i++) {
		const struct billing_weight *weight = &billing.weights[i];
		struct need need = _need(limits, weight->tres);

		bill_add(&asked, weight, need.asked);
		bill_add(&placed, weight, need.placed);
		bill_add(&least, weight, need.least);
	}
	billing_free(&billing);
	return (struct need){ .asked = bill_total(&asked),
			      .placed = bill_total(&placed),
			      .least = bill_total(&least) };
}

struct need limits_need(const struct limits *limits, const char *tres)
{
	return !strcmp(tres, "billing") ? _billing(limits) :
					  _need(limits, tres);
}

uint32_t limits_need_minutes(const struct job_request *request)
{
	const job_info_t *job = request->job;

	if (job->time_min && (job->time_min != NO_VAL))
		return job->time_min;
	return (job->time_limit != NO_VAL) ? job->time_limit :
					     request->partition->default_time;
}

bool limits_need_minutes_known(const struct limits *limits)
{
	const job_info_t *job = limits->request.job;
	const char *names = job->job_id ? job->partition : NULL;
	const partition_info_t *partition;

	while ((partition = cluster_next_partition(limits->cluster, &names)))
		if (limits_need_minutes(&limits->request) ==
		    partition->max_time)
			return false;
	return true;
}
