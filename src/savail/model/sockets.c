/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job that cares about sockets finds on a node. */

#include "model/sockets.h"

#include "avail_math.h"
#include "model/node_usage.h"
#include "model/preemption.h"
#include "slurm/tres.h"

static const struct gres any_gpu = { .name = "gpu" };

/* The numbers after the mark, as in "gpu:4(S:0-1)". FREE_NULL_BITMAP() it. */
static bitstr_t *_numbers(const char *gres, const char *mark, uint64_t size)
{
	const char *list = xstrstr(xstrstr(gres, "gpu:"), mark);
	bitstr_t *numbers = bit_alloc((bitoff_t) MAX(size, 1));
	char *ranges;

	if (!list)
		return numbers;
	list += strlen(mark);
	ranges = xstrndup(list, strcspn(list, ")"));
	if (bit_unfmt(numbers, ranges))
		bit_clear_all(numbers);
	xfree(ranges);
	return numbers;
}

/*
 * Slurm shows which sockets have GPUs, but not which GPU is on which. As on
 * nearly every machine, they are taken to be spread evenly and in order.
 * Returns false if the GPUs are bound to no socket, or are of several types.
 */
static bool _place_gpus(const node_info_t *node, const char *in_use,
			struct socket *sockets)
{
	uint64_t gpus = gres_count(node->gres, &any_gpu);
	bitstr_t *bound = _numbers(node->gres, "(S:", node->sockets);
	bitstr_t *used = _numbers(in_use, "(IDX:", gpus);
	uint64_t count = bit_set_count(bound), gpu = 0, seen = 0;
	bool known = count && (count <= gpus) &&
		     !strstr(strstr(node->gres, "gpu:") + 1, "gpu:");

	for (uint32_t i = 0; known && (i < node->sockets); i++) {
		if (!bit_test(bound, i))
			continue;
		for (seen++; gpu < (gpus * seen / count); gpu++)
			sockets[i].free_gpus += !bit_test(used, (bitoff_t) gpu);
	}
	FREE_NULL_BITMAP(bound);
	FREE_NULL_BITMAP(used);
	return known;
}

static void _take_cores(const struct occupant *occupant,
			const node_info_t *node, struct socket *sockets)
{
	job_resources_t *resources = occupant->job->job_resrcs;
	bitstr_t *cores;

	if (!resources->core_bitmap || !occupant_cpus(occupant) ||
	    !(cores = copy_job_resources_node(resources, occupant->position)))
		return;
	for (bitoff_t core = 0;
	     core <
	     MIN(bit_size(cores), (bitoff_t) node->sockets * node->cores);
	     core++) {
		struct socket *socket = &sockets[core / node->cores];

		socket->free_cores -=
			(socket->free_cores && bit_test(cores, core));
	}
	FREE_NULL_BITMAP(cores);
}

static struct socket_room _room(const struct fit_test *test,
				const node_info_t *node,
				struct socket_wish *wish, bool busy,
				bool preempt)
{
	struct socket *sockets = xcalloc(node->sockets, sizeof(*sockets));
	ptrdiff_t index = node - test->cluster->nodes->node_array;
	struct socket_room room;
	bool any_victim = false;

	for (uint32_t i = 0; i < node->sockets; i++)
		sockets[i].free_cores = node->cores;
	if (busy) {
		for_each_occupant(occupant, test->node_jobs, index) {
			if (preempt && preemption_of(test->cluster,
						     &test->request, occupant))
				any_victim = true;
			else
				_take_cores(occupant, node, sockets);
		}
	}
	if (wish->beside_gpu)
		wish->beside_gpu = _place_gpus(
			node, (busy && !any_victim) ? node->gres_used : NULL,
			sockets);
	room = socket_room(wish, sockets, node->sockets);
	xfree(sockets);
	return room;
}

bool sockets_judge(const struct fit_test *test, const node_info_t *node,
		   bool preempt, struct socket_fit *fit)
{
	const struct avail_request *sizing = &test->request.sizing;
	const job_info_t *job = test->request.job;
	bool has_gpus = sizing->gpus_per_node || sizing->gpus_per_task ||
			sizing->gpus_per_job;
	struct socket_wish wish = {
		.cores_on_each = job_spec_given(job->cores_per_socket),
		.most_cpus_on_each =
			avail_mul(job_spec_given(job->ntasks_per_socket),
				  sizing->cpus_per_task),
		.beside_gpu = has_gpus && (job->bitflags & GRES_ENFORCE_BIND),
		.gpus = sizing->gpus_per_node,
	};
	bool busy = test->node_jobs && compat_node_alloc_cpus(node) &&
		    (node_usage_shares(&test->request) == 1);

	/* CPUs beyond those of its tasks may be on any socket. */
	if (sizing->min_cpus_per_node)
		wish.most_cpus_on_each = 0;
	if (sizing->whole_sockets && busy)
		wish.cores_on_each = MAX(wish.cores_on_each, node->cores);
	if (!node->sockets ||
	    (!wish.cores_on_each && !wish.most_cpus_on_each &&
	     !wish.beside_gpu && !job_spec_given(job->sockets_per_node)))
		return false;

	wish.cpus_per_core =
		job_request_share(&test->request, node).cpus_per_core;
	if (wish.most_cpus_on_each && sizing->whole_cores)
		wish.most_cpus_on_each =
			avail_div_up(wish.most_cpus_on_each,
				     MAX(wish.cpus_per_core, 1)) *
			wish.cpus_per_core;
	if (!wish.gpus && (test->request.max_nodes == 1))
		wish.gpus = sizing->gpus_per_job;
	fit->sockets_needed = MAX(job_spec_given(job->sockets_per_node), 1);
	fit->idle = _room(test, node, &wish, false, false);
	fit->now = busy ? _room(test, node, &wish, true, preempt) : fit->idle;
	fit->wish = wish;
	return true;
}
