/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Handing cons_tres just the idle nodes that it would choose. */

#include "consec_nodes.h"
#include "fastpath/idle_nodes.h"
#include "slurm/nodes.h"
#include "slurm/request.h"
#include "slurm/settings.h"

/* What cons_tres wants of the nodes, as it reads the job's record. */
typedef struct {
	struct consec_request total;
	uint32_t max_nodes;
	uint32_t cpus_per_task;
	uint64_t cpus_per_node;
	bool counts_memory;
	uint64_t memory; /* as in pn_min_memory */
} wants_t;

typedef enum {
	SUITS,
	UNSUITED,
	UNKNOWN
} suitability_t;

static bool _binds(const multi_core_data_t *cores)
{
	return cores && (job_spec_given(cores->sockets_per_node) ||
			 job_spec_given(cores->cores_per_socket) ||
			 job_spec_given(cores->threads_per_core) ||
			 job_spec_given(cores->ntasks_per_board) ||
			 job_spec_given(cores->ntasks_per_socket) ||
			 job_spec_given(cores->ntasks_per_core));
}

static bool _is_plain(const job_test_t *test)
{
	const job_record_t *job = test->job;
	const job_details_t *details = job->details;
	const part_record_t *part = job->part_ptr;
	uint16_t parameters = slurm_conf.select_type_param;

	return (details->whole_node == WHOLE_NODE_REQUIRED) &&
	       !details->share_res && !details->req_node_bitmap &&
	       !details->contiguous && !details->overcommit &&
	       (details->core_spec == NO_VAL16) &&
	       (details->max_cpus == NO_VAL) && !_binds(details->mc_ptr) &&
	       !job_spec_given(details->ntasks_per_tres) &&
	       !job->gres_list_req && !job->license_list && !job->req_switch &&
	       !(job->bit_flags & (SPREAD_JOB | BF_WHOLE_NODE_TEST)) &&
	       (part->max_cpus_per_node == INFINITE) && !part->cr_type &&
	       !(part->flags & PART_FLAG_LLN) &&
	       (parameters & (CR_CORE | CR_CPU)) &&
	       !(parameters & (CR_LLN | CR_ONE_TASK_PER_CORE)) &&
	       !settings_pack_serial_at_end &&
	       compat_places_plainly(job, &test->tail, test->max_nodes);
}

static wants_t _read_wants(const job_test_t *test)
{
	const job_details_t *details = test->job->details;
	uint32_t tasks = details->num_tasks,
		 per_node = details->ntasks_per_node;
	wants_t wants = {
		.total = { .min_nodes = test->min_nodes,
			   .cpus = details->min_cpus },
		.max_nodes = test->max_nodes,
		.cpus_per_task = MAX(details->cpus_per_task, 1),
		.counts_memory = test->request->counts_memory,
		.memory = details->pn_min_memory,
	};

	if (tasks && per_node)
		wants.total.min_nodes =
			MAX(test->min_nodes, ((tasks - 1) / per_node) + 1);
	wants.total.wanted_nodes = MAX(wants.total.min_nodes, test->req_nodes);
	if (tasks)
		wants.max_nodes =
			MIN(wants.max_nodes, MAX(tasks, wants.total.min_nodes));

	if (!per_node)
		per_node = ((details->max_nodes == 1) && tasks) ? tasks : 1;
	wants.cpus_per_node =
		avail_max((uint64_t) per_node * wants.cpus_per_task,
			  details->pn_min_cpus);
	return wants;
}

/* Whether the node would suit the job if no other job were on it. */
static suitability_t _judge_empty(const wants_t *wants,
				  const node_record_t *node)
{
	uint32_t cpus = node->cpus_efctv;
	uint64_t mb = wants->memory & ~MEM_PER_CPU;

	/* Releases differ in how they count the CPUs of such nodes. */
	if ((node->cpus != (node->tot_cores * node->tpc)) ||
	    ((cpus != node->cpus) && !node->node_spec_bitmap) ||
	    ((wants->cpus_per_task > 1) && (cpus % wants->cpus_per_task)) ||
	    (((uint64_t) cpus * wants->max_nodes) < wants->total.cpus))
		return UNKNOWN;

	if (wants->memory & MEM_PER_CPU)
		mb = avail_mul(mb, cpus);
	if ((cpus < wants->cpus_per_node) ||
	    (wants->counts_memory && (mb > node_usable_mb(node))))
		return UNSUITED;
	return SUITS;
}

static suitability_t _judge(const job_test_t *test, const wants_t *wants,
			    const node_record_t *node)
{
	suitability_t result = _judge_empty(wants, node);

	if ((result != SUITS) || (test->mode != SELECT_MODE_RUN_NOW))
		return result;
	if (node->run_job_cnt)
		return UNSUITED;
	if (node->sus_job_cnt || IS_NODE_COMPLETING(node) ||
	    node_allocated_mb(node))
		return UNKNOWN;
	return SUITS;
}

/* Returns the number of suitable nodes, or zero if any is in doubt. */
static size_t _list_suitable(const job_test_t *test, const wants_t *wants,
			     struct consec_node *list)
{
	size_t count = 0;

	for_each_node(index, test->nodes) {
		const node_record_t *node = node_record_table_ptr[index];
		suitability_t result = _judge(test, wants, node);

		/* To cons_tres a hole in the node table does not end a run. */
		if ((result == UNKNOWN) ||
		    (count && !node_record_table_ptr[index - 1]))
			return 0;
		if (result == SUITS)
			list[count++] = (struct consec_node){
				.weight = node->sched_weight,
				.index = index,
				.cpus = node->cpus_efctv,
			};
	}
	return count;
}

static bool _place(const job_test_t *test, const wants_t *wants,
		   struct consec_node *list, size_t count)
{
	size_t chosen = consec_nodes_choose(list, count, wants->total);
	job_test_t idle_only = *test;

	if (!chosen)
		return false;
	if (settings_log_shortlists())
		info("%pJ is tried on the %zu nodes that cons_tres would choose",
		     test->job, chosen);
	bit_clear_all(test->nodes);
	for (size_t i = 0; i < count; i++)
		if (list[i].chosen)
			bit_set(test->nodes, list[i].index);

	idle_only.candidates = NULL;
	return !job_test_forward(&idle_only) &&
	       ((size_t) bit_set_count(test->nodes) == chosen);
}

extern bool idle_nodes_place(const job_test_t *test)
{
	struct consec_node *list;
	bitstr_t *offered;
	size_t count = 0;
	wants_t wants;
	bool placed;

	if ((test->mode == SELECT_MODE_WILL_RUN) || !_is_plain(test))
		return false;

	wants = _read_wants(test);
	offered = bit_copy(test->nodes);
	list = xmalloc_nz((bit_set_count(offered) + 1) * sizeof(*list));
	if (wants.total.wanted_nodes <= wants.max_nodes)
		count = _list_suitable(test, &wants, list);
	if (!(placed = count && _place(test, &wants, list, count)))
		job_test_reset(test, offered);
	xfree(list);
	FREE_NULL_BITMAP(offered);
	return placed;
}
