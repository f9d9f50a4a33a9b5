/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What holds for the sizing of any job on any nodes. */

#include "avail_layout.h"
#include "avail_math.h"
#include "avail_sizing.h"
#include "unit.h"

#define MAX_NODES 5
#define MAX_COPIES 12

struct job {
	struct avail_request request;
	struct avail_share nodes[MAX_NODES];
	uint32_t count;
};

static uint32_t _draw_stride(void)
{
	return draw(0, 3) ? draw(1, 3) : AVAIL_STRIDE_PACK;
}

/* Add a node that has the CPUs and memory for some more of the job's tasks. */
static void _add_node(struct job *job)
{
	struct avail_request *request = &job->request;
	struct avail_share *node = &job->nodes[job->count++];
	uint32_t tasks = draw(1, 4), cpus = tasks * request->cpus_per_task;

	request->tasks += tasks;
	node->cpus = cpus + draw(0, 12);
	node->room_mb = node->usable_mb = (request->mb * cpus) + draw(0, 400);
	node->gpus = node->all_gpus = tasks + draw(0, 2);
}

/* A whole-node job with per-CPU memory that would fit without --exclusive. */
static struct job _draw_job(void)
{
	struct job job = { .request = { .whole_node = true,
					.tasks_given = true,
					.unit = AVAIL_PER_CPU } };

	job.request.mb = draw(1, 200);
	job.request.cpus_per_task = draw(1, 3);
	job.request.announced_stride = _draw_stride();
	job.request.launched_stride = _draw_stride();
	for (uint32_t count = draw(1, MAX_NODES); job.count < count;)
		_add_node(&job);
	return job;
}

/* The same, under any of the rules for CPUs and GPUs. */
static struct job _draw_any_job(void)
{
	struct job job = _draw_job();
	struct avail_request *request = &job.request;

	request->policy = draw(0, AVAIL_POLICY_CAPPED);
	request->site_default = !draw(0, 3);
	request->tasks_given = draw(0, 3);
	request->overcommit = !draw(0, 7);
	if (draw(0, 2))
		return job;

	request->unit = AVAIL_PER_GPU;
	if (draw(0, 1))
		request->gpus_per_task = 1;
	else
		request->gpus_per_job = draw(job.count, request->tasks);
	return job;
}

static bool _size(struct job *job, enum avail_trim trim)
{
	return avail_size(&job->request, job->nodes, job->count, trim);
}

static void _try_fits_as_without_exclusive(void)
{
	struct job job = _draw_any_job();

	require(_size(&job, AVAIL_MAY_TRIM));
}

static void _try_never_exceeds_room(void)
{
	struct job job = _draw_any_job();
	bool fits, within = true;
	uint64_t slots = 0;

	job.nodes[0].room_mb = draw(0, job.nodes[0].usable_mb);
	fits = _size(&job, draw(0, 1));
	for (size_t i = 0; i < job.count; i++) {
		within &= (job.nodes[i].hold_mb <= job.nodes[i].room_mb);
		slots +=
			job.nodes[i].announced_cpus / job.request.cpus_per_task;
	}
	if (job.request.tasks_given && !job.request.overcommit)
		within &= (slots >= job.request.tasks);
	require(fits == within);
}

static void _try_announced_tasks_have_memory(void)
{
	struct job job = _draw_job();
	const struct avail_request *request = &job.request;
	uint64_t task_mb = request->mb * request->cpus_per_task;
	struct avail_task_slots slots[MAX_NODES] = { 0 };

	require(_size(&job, AVAIL_MAY_TRIM));
	for (size_t i = 0; i < job.count; i++) {
		require(job.nodes[i].announced_cpus <= job.nodes[i].cpus);
		slots[i].total =
			job.nodes[i].announced_cpus / request->cpus_per_task;
	}
	require(!avail_layout(request->tasks, request->announced_stride, slots,
			      job.count));
	for (size_t i = 0; i < job.count; i++)
		require(job.nodes[i].hold_mb >= (slots[i].taken * task_mb));
}

static void _try_even_job_holds_just_its_request(void)
{
	struct job job = _draw_job();
	struct avail_request *request = &job.request;
	uint64_t total_mb = 0;

	request->announced_stride = request->launched_stride =
		AVAIL_STRIDE_EVEN;
	require(_size(&job, AVAIL_MAY_TRIM));
	for (size_t i = 0; i < job.count; i++)
		total_mb += job.nodes[i].hold_mb;
	require(total_mb ==
		(request->mb * request->cpus_per_task * request->tasks));
}

static void _try_capped_holds_all_it_can(void)
{
	struct job job = _draw_job();

	job.request.policy = AVAIL_POLICY_CAPPED;
	require(_size(&job, AVAIL_MAY_TRIM));
	for (size_t i = 0; i < job.count; i++)
		require(job.nodes[i].hold_mb ==
			avail_min(job.request.mb * job.nodes[i].cpus,
				  job.nodes[i].usable_mb));
}

/* On any cores and sockets, the rounding changes nothing but what is held. */
static void _try_rounding_is_only_a_gift(void)
{
	struct job job = _draw_job(), strict;
	uint64_t most_mb = draw(0, 300);

	job.request.whole_cores = true;
	job.request.whole_sockets = draw(0, 1);
	job.request.deals_cores_to_sockets = draw(0, 1);
	job.request.max_tasks_per_core = draw(0, 2);
	for (size_t i = 0; i < job.count; i++) {
		job.nodes[i].cpus_per_core = draw(1, 4);
		job.nodes[i].sockets = draw(1, 4);
		job.nodes[i].cores_per_socket = draw(1, 4);
	}
	strict = job;
	strict.request.policy = AVAIL_POLICY_STRICT;
	if (!_size(&strict, AVAIL_MAY_TRIM)) {
		require(!_size(&job, AVAIL_MAY_TRIM));
		return;
	}

	require(_size(&job, AVAIL_MAY_TRIM));
	for (size_t i = 0; i < job.count; i++) {
		struct avail_share *node = &job.nodes[i];

		require(node->hold_mb ==
			avail_min(node->uncut_mb, node->room_mb));
		require(node->announced_cpus == strict.nodes[i].announced_cpus);
		avail_cut_rounding(node, most_mb);
		require(node->rounding_mb <= most_mb);
		require((node->hold_mb - node->rounding_mb) ==
			strict.nodes[i].hold_mb);
	}
}

static void _try_huge_request_never_fits(void)
{
	struct job job = _draw_any_job();

	job.request.mb = UINT64_C(1) << draw(32, 63);
	require(!_size(&job, draw(0, 1)));
}

static void _try_least_hold_is_lower_bound(void)
{
	struct job job = _draw_any_job(), sized = job;
	uint32_t max_nodes = job.count + draw(0, 1);

	require(_size(&sized, AVAIL_MAY_TRIM));
	for (size_t i = 0; i < job.count; i++)
		require(avail_least_hold(&job.request, &job.nodes[i],
					 max_nodes) <= sized.nodes[i].hold_mb);
}

/* The most held on one of so many copies of the first node, or 0 if no fit. */
static uint64_t _most_on_copies(const struct job *job, uint32_t count,
				enum avail_trim trim)
{
	struct avail_share copies[MAX_COPIES];
	uint64_t most_mb = 0;

	for (size_t i = 0; i < count; i++)
		copies[i] = job->nodes[0];
	if (!avail_size(&job->request, copies, count, trim))
		return 0;
	for (size_t i = 0; i < count; i++)
		most_mb = avail_max(most_mb, copies[i].hold_mb);
	return most_mb;
}

static void _try_nodes_needed_is_fewest(void)
{
	struct job job = _draw_any_job();
	uint32_t low = draw(1, job.count), high = draw(low, MAX_COPIES);
	uint32_t useful = avail_min(high, job.request.tasks), fewest = 0;
	enum avail_trim trim = draw(0, 1);
	uint64_t most_mb = 0;

	for (uint32_t count = useful; count >= low; count--)
		if (_most_on_copies(&job, count, trim))
			fewest = count;
	require(avail_nodes_needed(&job.request, &job.nodes[0], low, high, trim,
				   &most_mb) == fewest);
	require(!fewest || (most_mb == _most_on_copies(&job, fewest, trim)));
}

static void (*const trials[])(void) = {
	_try_fits_as_without_exclusive,	  _try_never_exceeds_room,
	_try_announced_tasks_have_memory, _try_even_job_holds_just_its_request,
	_try_capped_holds_all_it_can,	  _try_huge_request_never_fits,
	_try_least_hold_is_lower_bound,	  _try_nodes_needed_is_fewest,
	_try_rounding_is_only_a_gift,
};

START_TEST(property)
{
	for_many_seeds(trials[_i]);
}
END_TEST

void add_tests(TCase *tests)
{
	add_table(tests, property, trials);
}
