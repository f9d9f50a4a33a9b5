/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm's private headers, and all that differs between its releases.
 * No other file of the plugin looks at Slurm's version.
 */

#ifndef CONS_AVAIL_COMPAT_H
#define CONS_AVAIL_COMPAT_H

#include "config.h"

#include "slurm/slurm.h"

#include "slurm_release.h"
#include "words.h"

#define SLURM_SINCE(major, minor) \
	(SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(major, minor, 0))

/* First, because it renames what the others declare. */
#include "src/common/slurm_xlator.h"

#include "src/common/assoc_mgr.h"
#include "src/common/job_resources.h"
#include "src/common/plugin.h"
#include "src/common/xstring.h"
#include "src/slurmctld/acct_policy.h"
#include "src/slurmctld/licenses.h"
#include "src/slurmctld/locks.h"
#include "src/slurmctld/reservation.h"
#include "src/slurmctld/slurmctld.h"

#if SLURM_SINCE(23, 2)
#include "src/common/job_features.h"
#include "src/interfaces/gres.h"
#include "src/interfaces/preempt.h"
#include "src/interfaces/select.h"
#include "src/interfaces/topology.h"
#else
#include "src/common/gres.h"
#include "src/common/select.h"
#include "src/slurmctld/preempt.h"
typedef struct xlist list_t;
typedef struct job_details job_details_t;
#endif

#if SLURM_SINCE(23, 11)
#include "src/common/extra_constraints.h"
#include "src/plugins/select/cons_tres/node_data.h"
#include "src/plugins/select/cons_tres/part_data.h"
#else
#include "src/plugins/select/cons_common/node_data.h"
#include "src/plugins/select/cons_common/part_data.h"
#endif

/*
 * Only slurmctld has these. Data is bound when the plugin is loaded, so
 * without this no client command could load it.
 */
#pragma weak accounting_enforce
#pragma weak avail_node_bitmap
#pragma weak idle_node_bitmap
#pragma weak job_list
#pragma weak last_job_update
#pragma weak node_record_count
#pragma weak node_record_table_ptr
#pragma weak part_list
#pragma weak slurmctld_config
#pragma weak slurmctld_tres_cnt

/* The arguments of select_p_job_test() that follow the preemptee list. */
#if SLURM_SINCE(24, 11)
typedef struct {
	resv_exc_t *reserved;
	will_run_data_t *will_run;
} job_test_tail_t;
#define JOB_TEST_TAIL_PARAMS resv_exc_t *reserved, will_run_data_t *will_run
#define JOB_TEST_TAIL_ARGS(from) from reserved, from will_run
#elif SLURM_SINCE(23, 11)
typedef struct {
	resv_exc_t *reserved;
} job_test_tail_t;
#define JOB_TEST_TAIL_PARAMS resv_exc_t *reserved
#define JOB_TEST_TAIL_ARGS(from) from reserved
#else
typedef struct {
	bitstr_t *reserved;
} job_test_tail_t;
#define JOB_TEST_TAIL_PARAMS bitstr_t *reserved
#define JOB_TEST_TAIL_ARGS(from) from reserved
#endif

/* The entry points that a release has, for entry_points.h. */
#define HAVE_SELECT_INFO (!SLURM_SINCE(25, 5))
#define HAVE_SELECT_JOBINFO_PRINT (!SLURM_SINCE(23, 2))
#define HAVE_SELECT_JOB_SIGNAL (!SLURM_SINCE(23, 2))
#define HAVE_SELECT_MEM_REDUCE SLURM_SINCE(26, 5)
#define HAVE_SELECT_NODE_CONFIG (!SLURM_SINCE(23, 2))
#define HAVE_SELECT_RESV_TEST (!SLURM_SINCE(23, 11))
#define HAVE_SELECT_STEP_START (!SLURM_SINCE(25, 5))

/*
 * Up to 24.11 every select plugin is loaded and needs an id of its own. The
 * state that version 0.1 saved names this one, so it must never change. Later
 * releases load one plugin, and know cons_tres and its abilities by its id.
 */
#if SLURM_SINCE(25, 5)
#define CONS_AVAIL_PLUGIN_ID SELECT_PLUGIN_CONS_TRES
#else
#define CONS_AVAIL_PLUGIN_ID 1109
#endif

#if SLURM_SINCE(25, 11)
#define FINI_TYPE void
#define FINI_RESULT
#define CR_CORE SELECT_CORE
#define CR_CORE_DEFAULT_DIST_BLOCK SELECT_CORE_DEFAULT_DIST_BLOCK
#define CR_CPU SELECT_CPU
#define CR_LLN SELECT_LLN
#define CR_MEMORY SELECT_MEMORY
#define CR_ONE_TASK_PER_CORE SELECT_ONE_TASK_PER_CORE
#define CR_PACK_NODES SELECT_PACK_NODES
#define CR_SOCKET SELECT_SOCKET
#else
#define FINI_TYPE int
#define FINI_RESULT SLURM_SUCCESS
#endif

SLURM_CONSTANTS(ASSERT_RAW)

/* Whether a forecast's start is the end of the last job that was removed. */
#define FORECAST_TELLS_LAST_END (!SLURM_SINCE(25, 5))

/* Whether cons_tres always tries a job on empty nodes before the real ones. */
#define SELECTS_TWICE (!SLURM_SINCE(24, 11))

/*
 * Whether, for a job of one node with GRES, cons_tres goes through the nodes in
 * the order of the weights that its last try left on them.
 */
#define ONE_NODE_GOES_BY_LAST_TRY SLURM_SINCE(26, 5)

/* Whether cons_tres can keep an ended job in its lists of each node's jobs. */
#define NODE_JOBS_GO_STALE                                         \
	((SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 11, 7)) && \
	 !SLURM_SINCE(26, 5))

/* Whether a test leaves its nodes in the job, for the check of its limits. */
#define HAVE_NODE_BITMAP_PREEMPT \
	(SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(24, 11, 4))

/* The series on which test_closed_nodes.py and test_shortlist.py passed. */
#define SHORTLIST_IS_TESTED (!SLURM_SINCE(26, 6))

#if !SLURM_SINCE(24, 5)
#define CONF_FLAG_ASRU CTL_CONF_ASRU
#endif

/* The first set bit from this one on, or -1. */
static inline int compat_next_bit(bitstr_t *bits, int from)
{
	int size = (int) bit_size(bits);

#if SLURM_SINCE(23, 2)
	return (from < size) ? (int) bit_ffs_from_bit(bits, from) : -1;
#else
	/* There is no such function yet, but the layout is public. */
	while (from < size) {
		uint64_t word = bits[BITSTR_OVERHEAD + (from >> BITSTR_SHIFT)];
		int bit = from & (int) BITSTR_MAXPOS;

#ifdef SLURM_BIGENDIAN
		if ((word <<= bit))
			return ((from += __builtin_clzll(word)) < size) ? from :
									  -1;
#else
		if ((word >>= bit))
			return ((from += __builtin_ctzll(word)) < size) ? from :
									  -1;
#endif
		from += (int) BITSTR_MAXPOS + 1 - bit;
	}
	return -1;
#endif
}

/* The value of whole_node in a job's details or resources. */
static inline bool compat_whole_node(uint8_t whole_node)
{
#if SLURM_SINCE(24, 5)
	return whole_node & WHOLE_NODE_REQUIRED;
#else
	return whole_node == WHOLE_NODE_REQUIRED;
#endif
}

/* By the partition's AllowAccounts and DenyAccounts. */
static inline bool compat_admits_account(part_record_t *part, job_record_t *job)
{
#if SLURM_SINCE(23, 11)
	assoc_mgr_lock_t locks = { .assoc = READ_LOCK };
	int rc;

	/* An account's parent counts too, so only Slurm can tell. */
	assoc_mgr_lock(&locks);
	rc = part_policy_valid_acct(part, job->account, job);
	assoc_mgr_unlock(&locks);
	return rc == SLURM_SUCCESS;
#else
	/* Slurm's own function would log each refusal. */
	if (part->allow_account_array && part->allow_account_array[0])
		return words_have(part->allow_accounts, job->account);
	return !words_have(part->deny_accounts, job->account);
#endif
}

/* Whether the job's --extra chooses among nodes, under extra_constraints. */
static inline bool compat_has_extra_constraints(const job_record_t *job)
{
#if SLURM_SINCE(23, 11)
	return job->extra_constraints;
#else
	(void) job;
	return false;
#endif
}

static inline bool compat_meets_extra(const job_record_t *job,
				      const node_record_t *node)
{
#if SLURM_SINCE(23, 11)
	return extra_constraints_test(job->extra_constraints, node->extra_data);
#else
	(void) job;
	(void) node;
	return true;
#endif
}

/*
 * The nodes that reservations would let the job start on now, or NULL. It may
 * write to the job's JOB_FIELDS_PLACE and JOB_FIELDS_REASON.
 */
static inline bitstr_t *compat_unreserved_nodes(job_record_t *job)
{
	time_t now = time(NULL);
	bitstr_t *nodes = NULL;
	bool overlap = false;
#if SLURM_SINCE(23, 11)
	resv_exc_t cores = { 0 };
#else
	bitstr_t *cores = NULL;
#endif

	if (job_test_resv(job, &now, false, &nodes, &cores, &overlap, false))
		FREE_NULL_BITMAP(nodes);
#if SLURM_SINCE(23, 11)
	reservation_delete_resv_exc_parts(&cores);
#else
	FREE_NULL_BITMAP(cores);
#endif
	return nodes;
}

/* --mem-update. */
static inline bool compat_shrinks_by_itself(const job_record_t *job)
{
#if SLURM_SINCE(26, 5)
	return job->details->mem_update_margin;
#else
	(void) job;
	return false;
#endif
}

/* --segment, or zero. */
static inline uint32_t compat_segment_size(const job_record_t *job)
{
#if SLURM_SINCE(24, 5)
	return job->details->segment_size;
#else
	(void) job;
	return 0;
#endif
}

/* --exclusive=topo. */
static inline bool compat_whole_topology(const job_record_t *job)
{
#if SLURM_SINCE(24, 5)
	return job->details && job->part_ptr && IS_JOB_WHOLE_TOPO(job);
#else
	(void) job;
	return false;
#endif
}

/* As in --nodes=2,4,8. */
static inline bool compat_lists_node_counts(const job_record_t *job)
{
#if SLURM_SINCE(23, 2)
	return job->details->job_size_bitmap;
#else
	(void) job;
	return false;
#endif
}

static inline bool compat_rows_are_stale(const part_res_record_t *part)
{
#if SLURM_SINCE(24, 5)
	return part->rebuild_rows;
#else
	(void) part;
	return false;
#endif
}

/* From 25.05, a forecast may have a job end at its --time-min. */
static inline time_t compat_earliest_end(const job_record_t *job)
{
	if (!SLURM_SINCE(25, 5) || !job->time_min)
		return job->end_time;
	return MIN(job->end_time, job->start_time + (job->time_min * 60L));
}

/* Where preempt_reorder_count may be set, beside SchedulerParameters. */
static inline const char *compat_preempt_params(void)
{
#if SLURM_SINCE(23, 2)
	return slurm_conf.preempt_params;
#else
	return NULL;
#endif
}

/* The times that backfill wants a forecast to look between; zero if open. */
typedef struct {
	time_t from;
	time_t until;
} forecast_span_t;

static inline forecast_span_t compat_forecast_span(const job_test_tail_t *tail)
{
#if SLURM_SINCE(24, 11)
	if (tail->will_run)
		return (forecast_span_t){ tail->will_run->start,
					  tail->will_run->end };
#endif
	(void) tail;
	return (forecast_span_t){ 0 };
}

static inline bool compat_flat_topology(const part_record_t *part)
{
#if SLURM_SINCE(25, 5)
	return !part->topology_idx &&
	       (topology_get_plugin_id() == TOPOLOGY_PLUGIN_FLAT);
#else
	const char *plugin = slurm_conf.topology_plugin;

	(void) part;
	return !plugin || !xstrcmp(plugin, "topology/none") ||
	       !xstrcmp(plugin, "topology/default");
#endif
}

/* Whether nothing that only some releases have bears on a job's placement. */
static inline bool compat_places_plainly(const job_record_t *job,
					 const job_test_tail_t *tail,
					 uint32_t max_nodes)
{
	bool plain = compat_flat_topology(job->part_ptr);

#if SLURM_SINCE(23, 2)
	plain &= !job->details->job_size_bitmap &&
		 (job->part_ptr->max_cpus_per_socket == INFINITE);
#endif
#if SLURM_SINCE(23, 11)
	plain &= !tail->reserved ||
		 (!tail->reserved->core_bitmap && !tail->reserved->exc_cores);
#else
	plain &= !tail->reserved;
#endif
	/* One-node jobs have a quick search of their own there. */
	return plain && (!SLURM_SINCE(26, 5) || (max_nodes > 1));
}

/* What only some releases of cons_tres write into a job as they test it. */
typedef struct {
	bitstr_t *node_bitmap_preempt;
	void *hres_select;
} compat_answer_t;

#if SLURM_SINCE(25, 11)
/*
 * Backfill leaves in a job what its hierarchical resources will have free, and
 * any test but a forecast overwrites that. So a probe works on a copy.
 */
static inline hres_select_t *compat_hres_copy(const hres_select_t *own)
{
	hres_select_t *copy = xmalloc(sizeof(*copy));

	*copy = *own;
	/* The test fills these two in. */
	copy->avail_hres = xcalloc(own->layers_cnt, sizeof(*own->avail_hres));
	copy->avail_hres_orig =
		xcalloc(own->layers_cnt, sizeof(*own->avail_hres_orig));
	copy->leaf = xcalloc(own->leaf_cnt, sizeof(*own->leaf));
	for (uint32_t i = 0; i < own->leaf_cnt; i++)
		copy->leaf[i] = own->leaf[i];
	return copy;
}
#endif

static inline compat_answer_t compat_answer_set_aside(job_record_t *job)
{
	compat_answer_t own = { 0 };

#if HAVE_NODE_BITMAP_PREEMPT
	own.node_bitmap_preempt = job->node_bitmap_preempt;
	job->node_bitmap_preempt = NULL;
#endif
#if SLURM_SINCE(25, 11)
	if ((own.hres_select = job->hres_select))
		job->hres_select = compat_hres_copy(job->hres_select);
#endif
	(void) job;
	return own;
}

static inline void compat_answer_restore(job_record_t *job,
					 const compat_answer_t *own)
{
#if HAVE_NODE_BITMAP_PREEMPT
	FREE_NULL_BITMAP(job->node_bitmap_preempt);
	job->node_bitmap_preempt = own->node_bitmap_preempt;
#endif
#if SLURM_SINCE(25, 11)
	if (own->hres_select) {
		hres_select_t *copy = job->hres_select;

		xfree(copy->avail_hres);
		xfree(copy->avail_hres_orig);
		xfree(copy->leaf);
		xfree(copy);
		job->hres_select = own->hres_select;
	}
#endif
	(void) job;
	(void) own;
}

/* Zero those fields in a copy of the job, for record_check.c. */
static inline void compat_answer_blank(job_record_t *job)
{
#if HAVE_NODE_BITMAP_PREEMPT
	job->node_bitmap_preempt = NULL;
#endif
#if SLURM_SINCE(25, 11)
	job->hres_select = NULL;
#endif
	(void) job;
}

/* The same, for the GRES that cons_tres picks anew at each test. */
static inline void compat_gres_blank_picked(gres_job_state_t *entry)
{
	entry->total_gres = 0;
	entry->total_node_cnt = 0;
	entry->gres_bit_select = NULL;
	entry->gres_cnt_node_select = NULL;
#if SLURM_SINCE(23, 11)
	entry->gres_per_bit_select = NULL;
#endif
}

/* Where the job's node at this position comes when tasks are dealt. */
static inline uint32_t compat_node_rank(const job_resources_t *resources,
					uint32_t position)
{
#if SLURM_SINCE(26, 5)
	if (resources && resources->node_ranks)
		return resources->node_ranks[position];
#endif
	(void) resources;
	return position;
}

#endif
