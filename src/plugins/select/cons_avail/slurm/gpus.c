/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The GPUs that a job asks for and that a node has. */

#include "avail_math.h"
#include "slurm/gpus.h"

static gres_job_state_t *_as_gpus(gres_state_t *gres)
{
	return xstrcmp(gres->gres_name, "gpu") ? NULL : gres->gres_data;
}

/* A request for several types of GPU has an entry for each. */
static int _add_entry(void *x, void *arg)
{
	gres_job_state_t *entry = _as_gpus(x);
	struct job_spec_gpus *sum = arg;

	if (!entry)
		return 0;
	sum->per_job = avail_add(sum->per_job, entry->gres_per_job);
	sum->per_node = avail_add(sum->per_node, entry->gres_per_node);
	sum->per_socket = avail_add(sum->per_socket, entry->gres_per_socket);
	sum->per_task = avail_add(sum->per_task, entry->gres_per_task);
	sum->cpus_per_gpu = MAX(sum->cpus_per_gpu, entry->cpus_per_gres);
	sum->mem_per_gpu = MAX(sum->mem_per_gpu, entry->mem_per_gres);
	return 0;
}

extern struct job_spec_gpus gpus_read_request(job_record_t *job)
{
	struct job_spec_gpus sum = { 0 };

	if (job->gres_list_req)
		list_for_each(job->gres_list_req, _add_entry, &sum);
	return sum;
}

static int _is_gpu(void *x, void *unused)
{
	(void) unused;
	return !xstrcmp(((gres_state_t *) x)->gres_name, "gpu");
}

static gres_node_state_t *_node_gpus(node_record_t *node)
{
	gres_state_t *gres = node->gres_list ? list_find_first(node->gres_list,
							       _is_gpu, node) :
					       NULL;

	return gres ? gres->gres_data : NULL;
}

typedef struct {
	gres_node_state_t *node;
	uint64_t matching;
} match_t;

static int _add_matching(void *x, void *arg)
{
	gres_job_state_t *entry = _as_gpus(x);
	match_t *match = arg;

	if (entry && !entry->type_name)
		match->matching = match->node->gres_cnt_avail;
	for (int i = 0;
	     entry && entry->type_name && (i < match->node->type_cnt); i++)
		if (match->node->type_id[i] == entry->type_id)
			match->matching += match->node->type_cnt_avail[i];
	return 0;
}

extern void gpus_read_node(job_record_t *job, node_record_t *node,
			   struct job_spec_node *spec)
{
	match_t match = { 0 };

	if (!job->gres_list_req || !(match.node = _node_gpus(node)))
		return;

	list_for_each(job->gres_list_req, _add_matching, &match);
	spec->all_gpus = match.node->gres_cnt_avail;
	spec->gpus = match.matching;
}

static int _count_type(void *x, void *count)
{
	*(int *) count += (_as_gpus(x) != NULL);
	return 0;
}

extern int gpus_count_types(job_record_t *job)
{
	int count = 0;

	list_for_each(job->gres_list_req, _count_type, &count);
	return count;
}

typedef struct {
	int node_index;
	uint64_t count;
	bitstr_t *devices; /* gathered only if set */
} picked_t;

static int _add_picked(void *x, void *arg)
{
	gres_job_state_t *entry = _as_gpus(x);
	picked_t *picked = arg;

	if (!entry || !entry->gres_cnt_node_select)
		return 0;
	picked->count += entry->gres_cnt_node_select[picked->node_index];
	if (picked->devices && entry->gres_bit_select &&
	    entry->gres_bit_select[picked->node_index])
		bit_or(picked->devices,
		       entry->gres_bit_select[picked->node_index]);
	return 0;
}

extern uint64_t gpus_count_picked(job_record_t *job, int node_index)
{
	picked_t picked = { .node_index = node_index };

	list_for_each(job->gres_list_req, _add_picked, &picked);
	return picked.count;
}

extern void gpus_describe_picked(job_record_t *job, int node_index, char **text)
{
	gres_node_state_t *gpus = _node_gpus(node_record_table_ptr[node_index]);
	picked_t picked = { .node_index = node_index };
	char *devices = NULL;

	if (!gpus || !job->gres_list_req)
		return;
	if (gpus->gres_bit_alloc)
		picked.devices = bit_alloc(bit_size(gpus->gres_bit_alloc));
	list_for_each(job->gres_list_req, _add_picked, &picked);
	if (picked.devices)
		devices = bit_fmt_full(picked.devices);
	xstrfmtcat(*text, ", %" PRIu64 " GPUs (%s)", picked.count,
		   devices ? devices : "");
	xfree(devices);
	FREE_NULL_BITMAP(picked.devices);
}

extern uint64_t gpus_count_free(node_record_t *node)
{
	gres_node_state_t *gpus = _node_gpus(node);

	return gpus ? avail_sub(gpus->gres_cnt_avail, gpus->gres_cnt_alloc) : 0;
}

typedef struct {
	uint32_t position;
	uint64_t count;
} held_t;

static int _add_held(void *x, void *arg)
{
	gres_job_state_t *entry = _as_gpus(x);
	held_t *held = arg;

	if (!entry)
		return 0;
	if (entry->gres_cnt_node_alloc && (held->position < entry->node_cnt))
		held->count =
			avail_add(held->count,
				  entry->gres_cnt_node_alloc[held->position]);
	else
		held->count = UINT64_MAX;
	return 0;
}

extern uint64_t gpus_count_held(job_record_t *job, uint32_t position)
{
	held_t held = { .position = position };

	/*
	 * After a job has shrunk, Slurm can still go by its old node positions.
	 */
	if (job->resize_time)
		return UINT64_MAX;
	if (job->gres_list_alloc)
		list_for_each(job->gres_list_alloc, _add_held, &held);
	return held.count;
}

/* A node's own records, while stand-ins are in their place. */
typedef struct {
	gres_node_state_t *gpus;
	uint64_t taken_count;
	bitstr_t *taken;
} withheld_t;

static void _give_back(void *x)
{
	withheld_t *own = x;

	FREE_NULL_BITMAP(own->gpus->gres_bit_alloc);
	own->gpus->gres_bit_alloc = own->taken;
	own->gpus->gres_cnt_alloc = own->taken_count;
	xfree(own);
}

extern list_t *gpus_create_withheld(void)
{
	return list_create(_give_back);
}

static bitstr_t *_all_but_picked(job_record_t *job, node_record_t *node,
				 bitoff_t size, uint64_t keep)
{
	picked_t picked = { .node_index = (int) node->index,
			    .devices = bit_alloc(size) };

	list_for_each(job->gres_list_req, _add_picked, &picked);
	while ((uint64_t) bit_set_count(picked.devices) > keep)
		bit_clear(picked.devices, bit_fls(picked.devices));
	bit_not(picked.devices);
	return picked.devices;
}

extern void gpus_withhold(job_record_t *job, node_record_t *node, uint64_t keep,
			  list_t *withheld)
{
	gres_node_state_t *gpus = _node_gpus(node);
	withheld_t *own;

	if (!gpus)
		return;
	own = xmalloc(sizeof(*own));
	*own = (withheld_t){ gpus, gpus->gres_cnt_alloc, gpus->gres_bit_alloc };
	/* Restore them in reverse order, as a node may be withheld twice. */
	list_push(withheld, own);

	gpus->gres_cnt_alloc = avail_sub(gpus->gres_cnt_avail, keep);
	if (own->taken)
		gpus->gres_bit_alloc =
			_all_but_picked(job, node, bit_size(own->taken), keep);
}

static int _set_default(void *x, void *mb)
{
	gres_job_state_t *entry = _as_gpus(x);

	if (entry)
		entry->def_mem_per_gres = *(uint64_t *) mb;
	return 0;
}

extern void gpus_set_default_memory(job_record_t *job, uint64_t mb)
{
	if (job->gres_list_req)
		list_for_each(job->gres_list_req, _set_default, &mb);
}

static int _set_own(void *x, void *mb)
{
	gres_job_state_t *entry = _as_gpus(x);

	if (entry)
		entry->mem_per_gres = *(uint64_t *) mb;
	return 0;
}

extern void gpus_set_memory(job_record_t *job, uint64_t mb)
{
	if (job->gres_list_req)
		list_for_each(job->gres_list_req, _set_own, &mb);
}
