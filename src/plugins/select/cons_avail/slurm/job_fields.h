/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Borrowing the fields of a job's record, and giving them back.
 *
 * cons_tres takes its question from the job's record. To ask it something else,
 * the plugin changes a field, asks, and restores the field:
 *
 *	job_fields_t own = job_fields_borrow(job, JOB_FIELDS_MEMORY);
 *
 *	job->details->pn_min_memory = 1000;
 *	rc = job_test_forward(test);
 *	job_fields_restore(&own);
 *
 * cons_tres writes to the record too. Slurm needs what it writes in a real
 * answer, so a caller names only the groups that it changes itself. A probe,
 * whose answer Slurm never sees, names JOB_FIELDS_ALL.
 *
 * The caller holds the job write lock, and restores before Slurm drops it.
 */

#ifndef CONS_AVAIL_JOB_FIELDS_H
#define CONS_AVAIL_JOB_FIELDS_H

#include "slurm/compat.h"

enum {
	JOB_FIELDS_MEMORY = (1 << 0), /* the figure per CPU or node */
	JOB_FIELDS_GPU_MEMORY = (1 << 1), /* the figure per GPU */
	JOB_FIELDS_FLAGS = (1 << 2),
	JOB_FIELDS_CPUS = (1 << 3), /* how many it takes of a node */
	JOB_FIELDS_PLACE = (1 << 4), /* partition, reservation and features */
	JOB_FIELDS_START_TIME = (1 << 5),
	JOB_FIELDS_REASON = (1 << 6),
	JOB_FIELDS_ANSWER = (1 << 7), /* all else that cons_tres writes */
	JOB_FIELDS_ALL = (1 << 8) - 1
};

/* Those that are saved by value: X(group, name, path from the job). */
/* clang-format off */
#define JOB_FIELDS(X) \
	X(MEMORY, pn_min_memory, details->pn_min_memory) \
	X(FLAGS, bit_flags, bit_flags) \
	X(CPUS, whole_node, details->whole_node) \
	X(CPUS, core_spec, details->core_spec) \
	X(CPUS, max_cpus, details->max_cpus) \
	X(PLACE, part_ptr, part_ptr) \
	X(PLACE, resv_ptr, resv_ptr) \
	X(PLACE, resv_id, resv_id) \
	X(PLACE, features_use, details->features_use) \
	X(PLACE, feature_list_use, details->feature_list_use) \
	X(START_TIME, start_time, start_time) \
	X(REASON, priority, priority) \
	X(REASON, state_reason, state_reason) \
	X(REASON, qos_blocking_ptr, qos_blocking_ptr) \
	X(ANSWER, total_cpus, total_cpus) \
	X(ANSWER, best_switch, best_switch) \
	X(ANSWER, req_switch, req_switch) \
	X(ANSWER, wait4switch_start, wait4switch_start) \
	X(ANSWER, cpus_per_task, details->cpus_per_task) \
	X(ANSWER, min_gres_cpu, details->min_gres_cpu) \
	X(ANSWER, min_job_gres_cpu, details->min_job_gres_cpu)

/* The strings that Slurm frees and replaces. */
#define JOB_STRINGS(X) \
	X(REASON, state_desc, state_desc) \
	X(ANSWER, cpus_per_tres, cpus_per_tres) \
	X(ANSWER, mem_per_tres, mem_per_tres)

/* Those of each entry in its gres_list_req. */
#define JOB_GRES_FIELDS(X) \
	X(GPU_MEMORY, mem_per_gres) \
	X(ANSWER, def_mem_per_gres) \
	X(ANSWER, def_cpus_per_gres)
/* clang-format on */

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define AS_JOB_FIELD(group, name, path) \
	__typeof__(((job_record_t *) NULL)->path) name;
#define AS_GRES_FIELD(group, name) \
	__typeof__(((gres_job_state_t *) NULL)->name) name;
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct {
	JOB_GRES_FIELDS(AS_GRES_FIELD)
} job_gres_fields_t;

/* What a job had. Only job_fields.c looks inside. */
typedef struct {
	job_record_t *job;
	uint32_t groups;
	job_gres_fields_t *gres;
	compat_answer_t answer;
	JOB_FIELDS(AS_JOB_FIELD)
	JOB_STRINGS(AS_JOB_FIELD)
} job_fields_t;

/* Save these groups. The job keeps its values until the caller changes them. */
extern job_fields_t job_fields_borrow(job_record_t *job, uint32_t groups);

/* End each job_fields_borrow() with one of these. The first puts all back. */
extern void job_fields_restore(job_fields_t *own);

/* The second lets an answer stand. It is only for fields saved by value. */
extern void job_fields_keep(job_fields_t *own);

/* Put those back before another try, and go on borrowing them. */
extern void job_fields_rewind(job_fields_t *own);

#endif
