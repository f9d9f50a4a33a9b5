/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The GPUs that a job asks for and that a node has. */

#ifndef CONS_AVAIL_GPUS_H
#define CONS_AVAIL_GPUS_H

#include "job_spec.h"
#include "slurm/compat.h"

extern struct job_spec_gpus gpus_read_request(job_record_t *job);

/* Fill in gpus and all_gpus, if the job asks for any GRES. */
extern void gpus_read_node(job_record_t *job, node_record_t *node,
			   struct job_spec_node *spec);

/* How many types of GPU the job asks for. */
extern int gpus_count_types(job_record_t *job);

/* How many GPUs the last answer picked for the job on a node. */
extern uint64_t gpus_count_picked(job_record_t *job, int node_index);

/* Append them to the text, with their device numbers. */
extern void gpus_describe_picked(job_record_t *job, int node_index,
				 char **text);

/* How many GPUs of a node no job has, of any type. */
extern uint64_t gpus_count_free(node_record_t *node);

/* How many a running job has on its node at this position, or more. */
extern uint64_t gpus_count_held(job_record_t *job, uint32_t position);

/*
 * Make all free GPUs of a node look taken, but for "keep" of those picked for
 * the job. They are given back when the list is destroyed.
 */
extern list_t *gpus_create_withheld(void);
extern void gpus_withhold(job_record_t *job, node_record_t *node, uint64_t keep,
			  list_t *withheld);

/*
 * cons_tres notes DefMemPerGPU in the job only after it has sifted the nodes.
 */
extern void gpus_set_default_memory(job_record_t *job, uint64_t mb);

/* Zero would make cons_tres fall back on DefMemPerGPU. */
#define GPUS_NEGLIGIBLE_MB 1

/* Show cons_tres this --mem-per-gpu. Borrow JOB_FIELDS_GPU_MEMORY first. */
extern void gpus_set_memory(job_record_t *job, uint64_t mb);

#endif
