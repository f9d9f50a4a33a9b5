/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which of the nodes on offer might take a job, as other jobs leave them. */

#include "fastpath/busy_cores.h"
#include "fastpath/node_need.h"
#include "fastpath/open_nodes.h"
#include "slurm/gpus.h"
#include "slurm/nodes.h"
#include "slurm/settings.h"

typedef struct {
	uint64_t nodes;
	uint64_t cpus;
	uint64_t gpus;
} amount_t;

/*
 * What the removed jobs give back to a node. Each figure is rounded up, so that
 * a node never seems fuller than it is.
 */
typedef struct {
	uint64_t freed_mb;
	uint32_t freed_gpus;
	uint16_t busy_cores;
	uint16_t likely_cpus;
	uint32_t likely_gpus;
	bool lost_a_job;
	bool is_open;
} node_use_t;

struct open_nodes {
	const job_test_t *test;
	node_need_t need;
	node_use_t *by_node;
	bitstr_t *offered;
	bitstr_t *kept; /* the open nodes, and some that must stay on offer */
	uint32_t open_count;
	amount_t wanted;
	amount_t likely; /* on nodes with room for an even share of the job */
};

/* Add what the node would likely give the job, in place of an earlier guess. */
static void _guess_share(open_nodes_t *open, node_use_t *use, uint64_t cpus,
			 uint64_t mb, uint64_t gpus)
{
	uint64_t memory = open->test->job->details->pn_min_memory;
	uint32_t max_nodes = open->test->max_nodes;

	if (open->need.mb && (memory & MEM_PER_CPU))
		cpus = MIN(cpus, mb / (memory & ~MEM_PER_CPU));
	if (!cpus || ((cpus * max_nodes) < open->wanted.cpus) ||
	    (avail_mul(gpus, max_nodes) < open->wanted.gpus))
		return;

	open->likely.nodes += !use->likely_cpus;
	open->likely.cpus -= use->likely_cpus;
	open->likely.gpus -= use->likely_gpus;
	use->likely_cpus = MIN(cpus, UINT16_MAX);
	use->likely_gpus = MIN(gpus, UINT32_MAX);
	open->likely.cpus += use->likely_cpus;
	open->likely.gpus += use->likely_gpus;
}

static void _judge(open_nodes_t *open, node_record_t *node)
{
	const node_need_t *need = &open->need;
	node_use_t *use = &open->by_node[node->index];
	uint64_t held_mb = avail_sub(node_allocated_mb(node), use->freed_mb);
	uint64_t mb = avail_sub(node_usable_mb(node), held_mb);
	uint64_t cpus, gpus = 0;

	if ((mb < need->mb) || (need->all_memory && held_mb) ||
	    (need->all_cores && use->busy_cores) ||
	    (!use->lost_a_job &&
	     (node_sharing_state(node) >= need->node_state)))
		return;
	cpus = avail_sub(busy_cores_most(node), use->busy_cores) * node->tpc;
	if (cpus < need->cpus)
		return;
	if (need->gpus || open->wanted.gpus)
		gpus = avail_add(gpus_count_free(node), use->freed_gpus);
	if (gpus < need->gpus)
		return;

	if (!use->is_open) {
		use->is_open = true;
		open->open_count++;
		bit_set(open->kept, node->index);
	}
	_guess_share(open, use, cpus, mb, gpus);
}

extern open_nodes_t *open_nodes_create(const job_test_t *test)
{
	open_nodes_t *open = xmalloc(sizeof(*open));
	job_details_t *details = test->job->details;
	busy_cores_t busy = { 0 };

	*open = (open_nodes_t){
		.test = test,
		.need = node_need_read(test),
		.by_node = xcalloc(node_record_count, sizeof(node_use_t)),
		.offered = bit_copy(test->nodes),
		.kept = bit_alloc(bit_size(test->nodes)),
		.wanted = { .nodes = test->min_nodes,
			    .cpus = details->min_cpus,
			    .gpus = gpus_read_request(test->job).per_job },
	};
	if (open->need.cpus)
		busy = busy_cores_read(test);
	for_each_node(index, open->offered) {
		node_record_t *node = node_record_table_ptr[index];

		open->by_node[index].busy_cores = busy_cores_count(&busy, node);
		_judge(open, node);
	}
	busy_cores_free(&busy);

	if (details->req_node_bitmap) {
		bit_or(open->kept, details->req_node_bitmap);
		bit_and(open->kept, open->offered);
	}
	return open;
}

extern void open_nodes_destroy(open_nodes_t *open)
{
	FREE_NULL_BITMAP(open->kept);
	FREE_NULL_BITMAP(open->offered);
	xfree(open->by_node);
	xfree(open);
}

static void _remove_from_node(open_nodes_t *open, job_record_t *job, int index,
			      uint32_t position)
{
	job_resources_t *resources = job->job_resrcs;
	node_use_t *use = &open->by_node[index];

	use->lost_a_job = true;
	use->freed_mb =
		avail_add(use->freed_mb, resources->memory_allocated[position]);
	if (open->need.gpus || open->wanted.gpus)
		use->freed_gpus = MIN(
			UINT32_MAX, avail_add(use->freed_gpus,
					      gpus_count_held(job, position)));
	if (compat_whole_node(resources->whole_node))
		use->busy_cores = 0;
	else if (use->busy_cores)
		use->busy_cores = avail_sub(
			use->busy_cores,
			count_job_resources_node(resources, position));
	_judge(open, node_record_table_ptr[index]);
}

static int _remove_component(void *x, void *arg)
{
	job_record_t *job = x;
	job_resources_t *resources = job->job_resrcs;
	open_nodes_t *open = arg;
	uint32_t position = 0;

	if (!resources || !resources->node_bitmap || !resources->core_bitmap ||
	    !resources->memory_allocated)
		return 0;
	for_each_node(index, resources->node_bitmap) {
		if (bit_test(open->offered, index))
			_remove_from_node(open, job, index, position);
		if (++position == resources->nhosts)
			break;
	}
	return 0;
}

extern void open_nodes_remove_job(open_nodes_t *open, job_record_t *job)
{
	if (job->het_job_list)
		list_for_each(job->het_job_list, _remove_component, open);
	else
		_remove_component(job, open);
}

extern void open_nodes_keep_one(open_nodes_t *open, bitstr_t *nodes)
{
	if (!nodes || bit_overlap_any(nodes, open->kept))
		return;
	for_each_node(index, nodes) {
		if (bit_test(open->offered, index)) {
			bit_set(open->kept, index);
			return;
		}
	}
}

/* Whether it is certain that cons_tres finds no place for the job. */
static bool _too_few(const open_nodes_t *open)
{
	return open->open_count < open->wanted.nodes;
}

extern bool open_nodes_likely_enough(const open_nodes_t *open)
{
	return (open->likely.nodes >= open->wanted.nodes) &&
	       (open->likely.cpus >= open->wanted.cpus) &&
	       (open->likely.gpus >= open->wanted.gpus);
}

extern bool open_nodes_are_most(const open_nodes_t *open)
{
	return bit_set_count(open->kept) > (bit_set_count(open->offered) / 2);
}

extern bitstr_t *open_nodes_offered(const open_nodes_t *open)
{
	return open->offered;
}

extern int open_nodes_ask(const open_nodes_t *open, const job_test_t *test)
{
	if (settings_log_shortlists())
		info("%pJ has %u open nodes; asking about %d of %d, and %d candidates",
		     test->job, open->open_count,
		     _too_few(open) ? 0 : bit_set_count(open->kept),
		     bit_set_count(open->offered),
		     test->candidates ? list_count(test->candidates) : 0);
	if (_too_few(open))
		return job_test_refuse(test);
	job_test_reset(test, open->kept);
	return job_test_forward(test);
}
