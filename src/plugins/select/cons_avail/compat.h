/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm's private headers, and all that differs between its releases.
 * No other file of the plugin looks at Slurm's version.
 */

#ifndef CONS_AVAIL_COMPAT_H
#define CONS_AVAIL_COMPAT_H

#include "config.h"

#include "slurm/slurm.h"

#define SLURM_SINCE(major, minor) \
	(SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(major, minor, 0))

/* First, because it renames what the others declare. */
#include "src/common/slurm_xlator.h"

#include "src/common/assoc_mgr.h"
#include "src/common/job_resources.h"
#include "src/common/plugin.h"
#include "src/common/xstring.h"
#include "src/slurmctld/acct_policy.h"
#include "src/slurmctld/slurmctld.h"

#if SLURM_SINCE(23, 2)
#include "src/interfaces/gres.h"
#include "src/interfaces/preempt.h"
#include "src/interfaces/select.h"
#else
#include "src/common/gres.h"
#include "src/common/select.h"
#include "src/slurmctld/preempt.h"
typedef struct xlist list_t;
typedef struct job_details job_details_t;
#endif

#if SLURM_SINCE(23, 11)
#include "src/plugins/select/cons_tres/node_data.h"
#else
#include "src/plugins/select/cons_common/node_data.h"
#endif

/*
 * Only slurmctld has these. Data is bound when the plugin is loaded, so
 * without this no client command could load it.
 */
#pragma weak accounting_enforce
#pragma weak idle_node_bitmap
#pragma weak job_list
#pragma weak node_record_count
#pragma weak node_record_table_ptr
#pragma weak part_list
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

/*
 * Up to 24.11 every select plugin is loaded and needs an id of its own, which
 * Slurm writes into its state files: it must never change. Later releases load
 * one plugin, and know cons_tres and its abilities by this id alone.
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
#define CR_CPU SELECT_CPU
#define CR_MEMORY SELECT_MEMORY
#define CR_PACK_NODES SELECT_PACK_NODES
#define CR_SOCKET SELECT_SOCKET
#else
#define FINI_TYPE int
#define FINI_RESULT SLURM_SUCCESS
#endif

/* How SLURM_TASKS_PER_NODE is worked out for a batch script. */
#define BATCH_ANNOUNCES_BLOCK_LAYOUT (!SLURM_SINCE(26, 5))
#define BATCH_ANNOUNCES_MOST_PER_NODE (!SLURM_SINCE(23, 2))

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
	for (; from < size; from++) {
		/* bit_test() costs a call, so pass over empty words. */
		if (!bits[BITSTR_OVERHEAD + (from >> BITSTR_SHIFT)])
			from |= BITSTR_MAXPOS;
		else if (bit_test(bits, from))
			return from;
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

/* Later releases fill in num_tasks even if the user gave no task count. */
static inline bool compat_task_total_given(const job_record_t *job)
{
#if SLURM_SINCE(23, 2)
	uint16_t per_gpu = job->details->ntasks_per_tres;

	if (!(job->bit_flags & JOB_NTASKS_SET) &&
	    (!per_gpu || (per_gpu == NO_VAL16)))
		return false;
#endif
	return job->details->num_tasks && (job->details->num_tasks != NO_VAL);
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
