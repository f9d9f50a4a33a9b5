/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The entry points of a select plugin, as tables to expand with
 * X(return type, name without select_p_, (parameters), (arguments), failure).
 */

#ifndef CONS_AVAIL_ENTRY_POINTS_H
#define CONS_AVAIL_ENTRY_POINTS_H

#include "slurm/compat.h"

/* clang-format off */

/* Those where we step in: see select_cons_avail.c. */
#define HOOKED_ENTRY_POINTS(X) \
	X(int, node_init, (void), (), SLURM_ERROR) \
	X(int, reconfigure, (void), (), SLURM_ERROR) \
	X(int, job_test, \
	  (job_record_t *job, bitstr_t *nodes, uint32_t min_nodes, \
	   uint32_t max_nodes, uint32_t req_nodes, uint16_t mode, \
	   list_t *candidates, list_t **victims, JOB_TEST_TAIL_PARAMS), \
	  (), SLURM_ERROR) \
	X(int, select_nodeinfo_set, (job_record_t *job), (job), SLURM_ERROR) \
	X(int, job_begin, (job_record_t *job), (job), SLURM_ERROR) \
	X(int, job_resume, (job_record_t *job, bool manual), (job, manual), \
	  SLURM_ERROR) \
	X(int, job_fini, (job_record_t *job), (job), SLURM_ERROR) \
	SELECT_HOOKED_INFO(X) \
	SELECT_STEP_START(X)

/* Those that go straight to cons_tres: see forward.c. */
#define FORWARDED_ENTRY_POINTS(X) \
	X(int, job_ready, (job_record_t *job), (job), 0) \
	X(int, job_expand, (job_record_t *from, job_record_t *to), \
	  (from, to), SLURM_ERROR) \
	X(int, job_resized, (job_record_t *job, node_record_t *node), \
	  (job, node), SLURM_ERROR) \
	X(int, job_suspend, (job_record_t *job, bool manual), (job, manual), \
	  SLURM_ERROR) \
	X(int, select_nodeinfo_set_all, (void), (), SLURM_ERROR) \
	SELECT_INFO(X) \
	SELECT_JOBINFO_PRINT(X) \
	SELECT_JOB_SIGNAL(X) \
	SELECT_MEM_REDUCE(X) \
	SELECT_NODE_CONFIG(X) \
	SELECT_RESV_TEST(X)

#if HAVE_SELECT_INFO
#define SELECT_INFO(X) \
	X(int, state_save, (char *dir), (dir), SLURM_ERROR) \
	X(int, state_restore, (char *dir), (dir), SLURM_ERROR) \
	X(int, job_init, (list_t *jobs), (jobs), SLURM_ERROR) \
	X(bitstr_t *, step_pick_nodes, \
	  (job_record_t *job, select_jobinfo_t *info, uint32_t count, \
	   bitstr_t **nodes), (job, info, count, nodes), NULL) \
	X(int, step_finish, (step_record_t *step, bool killing), \
	  (step, killing), SLURM_ERROR) \
	X(int, select_nodeinfo_pack, \
	  (select_nodeinfo_t *info, buf_t *buffer, uint16_t version), \
	  (info, buffer, version), SLURM_ERROR) \
	X(int, select_nodeinfo_unpack, \
	  (select_nodeinfo_t **info, buf_t *buffer, uint16_t version), \
	  (info, buffer, version), SLURM_ERROR) \
	X(select_nodeinfo_t *, select_nodeinfo_alloc, (void), (), NULL) \
	X(int, select_nodeinfo_free, (select_nodeinfo_t *info), (info), \
	  SLURM_ERROR) \
	X(int, select_nodeinfo_get, \
	  (select_nodeinfo_t *info, enum select_nodedata_type type, \
	   enum node_states state, void *data), (info, type, state, data), \
	  SLURM_ERROR) \
	X(select_jobinfo_t *, select_jobinfo_alloc, (void), (), NULL) \
	X(int, select_jobinfo_free, (select_jobinfo_t *info), (info), \
	  SLURM_ERROR) \
	X(int, select_jobinfo_set, \
	  (select_jobinfo_t *info, enum select_jobdata_type type, void *data), \
	  (info, type, data), SLURM_ERROR) \
	X(int, select_jobinfo_get, \
	  (select_jobinfo_t *info, enum select_jobdata_type type, void *data), \
	  (info, type, data), SLURM_ERROR) \
	X(select_jobinfo_t *, select_jobinfo_copy, (select_jobinfo_t *info), \
	  (info), NULL) \
	X(int, select_jobinfo_unpack, \
	  (select_jobinfo_t **info, buf_t *buffer, uint16_t version), \
	  (info, buffer, version), SLURM_ERROR)
#define SELECT_HOOKED_INFO(X) \
	X(int, get_info_from_plugin, \
	  (enum select_plugindata_info type, job_record_t *job, void *data), \
	  (type, job, data), SLURM_ERROR) \
	X(int, select_jobinfo_pack, \
	  (select_jobinfo_t *info, buf_t *buffer, uint16_t version), \
	  (info, buffer, version), SLURM_ERROR)
#else
#define SELECT_HOOKED_INFO(X)
#define SELECT_INFO(X)
#endif

#if HAVE_SELECT_JOBINFO_PRINT
#define SELECT_JOBINFO_PRINT(X) \
	X(char *, select_jobinfo_sprint, \
	  (select_jobinfo_t *info, char *buffer, size_t size, int mode), \
	  (info, buffer, size, mode), NULL) \
	X(char *, select_jobinfo_xstrdup, (select_jobinfo_t *info, int mode), \
	  (info, mode), NULL)
#else
#define SELECT_JOBINFO_PRINT(X)
#endif

#if HAVE_SELECT_JOB_SIGNAL
#define SELECT_JOB_SIGNAL(X) \
	X(int, job_signal, (job_record_t *job, int signal), (job, signal), \
	  SLURM_ERROR)
#else
#define SELECT_JOB_SIGNAL(X)
#endif

#if HAVE_SELECT_MEM_REDUCE
#define SELECT_MEM_REDUCE(X) \
	X(void, job_mem_reduce, (job_record_t *job), (job), (void) 0)
#else
#define SELECT_MEM_REDUCE(X)
#endif

#if HAVE_SELECT_NODE_CONFIG
#define SELECT_NODE_CONFIG(X) \
	X(int, update_node_config, (int index), (index), SLURM_ERROR)
#else
#define SELECT_NODE_CONFIG(X)
#endif

#if HAVE_SELECT_RESV_TEST
#define SELECT_RESV_TEST(X) \
	X(bitstr_t *, resv_test, \
	  (resv_desc_msg_t *request, uint32_t count, bitstr_t *nodes, \
	   bitstr_t **cores), (request, count, nodes, cores), NULL)
#else
#define SELECT_RESV_TEST(X)
#endif

#if HAVE_SELECT_STEP_START
#define SELECT_STEP_START(X) \
	X(int, step_start, (step_record_t *step), (step), SLURM_ERROR)
#else
#define SELECT_STEP_START(X)
#endif

#define ALL_ENTRY_POINTS(X) HOOKED_ENTRY_POINTS(X) FORWARDED_ENTRY_POINTS(X)

/* clang-format on */

#endif
