/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a job asks for, and the rule that it falls under. Memory is in MB
 * throughout.
 */

#ifndef AVAIL_REQUEST_H
#define AVAIL_REQUEST_H

#include <stdbool.h>
#include <stdint.h>

#include "avail_math.h"
#include "avail_options.h"

enum avail_unit {
	AVAIL_PER_NODE,
	AVAIL_PER_CPU,
	AVAIL_PER_GPU
};

/* What a job asks for. Zero stands for "not given" or "no limit". */
struct avail_request {
	enum avail_policy policy;
	bool counts_memory; /* memory is consumable in the job's partition */
	bool whole_node;

	uint64_t mb;
	enum avail_unit unit;
	bool site_default; /* mb is not the job's own figure */
	/* Slurm may have made up the figure or the task count. */
	bool maybe_implied;
	/* DefMemPerGPU, if the job has GPUs and a figure that replaces it. */
	uint64_t replaced_mb_per_gpu;
	uint64_t max_mb_per_node;
	uint64_t max_mb_per_cpu;
	uint64_t checked_mb_per_cpu; /* see avail_max_mem.h */

	bool tasks_given; /* if not, tasks is derived from the requested CPUs */
	uint32_t tasks;
	uint32_t task_total; /* --ntasks */
	uint32_t tasks_per_node; /* exactly so many; overrides tasks */
	uint32_t max_tasks_per_node;
	uint32_t max_tasks_per_core;
	uint32_t cpus_per_task;
	bool srun_lacks_cpus_per_task; /* a plain srun may go by fewer */
	bool made_by_srun; /* and not by sbatch or salloc */
	bool steps_hidden; /* see release_hides_steps() */
	uint32_t min_cpus_per_node; /* beyond those of its tasks */
	uint32_t pn_min_cpus; /* that it would get on each node if it shared */
	bool overcommit; /* a node need only have the memory for one task */
	/* Strides, as in avail_layout.h: */
	uint32_t announced_stride; /* of SLURM_TASKS_PER_NODE */
	uint32_t launched_stride; /* of a plain srun */

	bool whole_cores; /* the partition allocates no less than a core */
	bool whole_sockets; /* and no less than a socket */
	bool deals_cores_to_sockets; /* rather than fill one socket first */
	uint32_t threads_per_core;
	bool has_core_spec;
	uint32_t spec_cores;
	uint32_t spec_threads;

	uint64_t gpus_per_node;
	uint64_t gpus_per_task;
	uint64_t gpus_per_job; /* counts only if the other two are not given */
	uint32_t cpus_per_gpu;
	bool binds_gpus; /* --gres-flags=enforce-binding */
	bool can_lack_gpu_cpus; /* cons_tres gives fewer if memory is short */
	bool srun_packs_by_gpus; /* whatever --ntasks-per-node says */
};

enum avail_rule {
	AVAIL_RULE_CONS_TRES, /* cons_tres decides */
	AVAIL_RULE_TASKS, /* mb x the CPUs that the tasks use */
	AVAIL_RULE_ALL_CPUS, /* mb x the allocated CPUs, at most usable */
	AVAIL_RULE_GPUS, /* mb x the GPUs asked for */
	AVAIL_RULE_ALL_GPUS, /* mb x the node's GPUs, at most usable */
	AVAIL_RULE_NODE /* --mem=0: usable, within the site's limits */
};

/* One node of an allocation. */
struct avail_share {
	/* In: */
	uint64_t usable_mb; /* RealMemory - MemSpecLimit, or MaxMemPerNode */
	uint64_t room_mb; /* the part of that which this job can have */
	uint64_t gpus; /* of the types asked for */
	uint64_t all_gpus;
	uint32_t cpus; /* allocated to the job */
	uint32_t cpus_per_core; /* that the job may use */
	uint32_t sockets;
	uint32_t cores_per_socket;
	uint32_t max_tasks; /* from --ntasks-per-*, or zero */
	uint32_t listed_tasks; /* from --distribution=arbitrary, or zero */
	/* Out: */
	uint32_t tasks;
	uint64_t gpus_used;
	uint64_t hold_mb;
	uint64_t rounding_mb; /* the part of hold_mb that it could do without */
	uint64_t uncut_mb; /* hold_mb with all of its rounding */
	uint32_t most_tasks; /* that hold_mb allows for, if in doubt; or zero */
	uint32_t announced_cpus; /* fewer than cpus only after trimming */
};

static inline uint64_t avail_cpus_per_task(const struct avail_request *request)
{
	return avail_max(request->cpus_per_task, 1);
}

/* What cons_tres would have the job hold on the node, if it has so much. */
uint64_t avail_cons_tres_hold(const struct avail_request *request,
			      const struct avail_share *share);

enum avail_rule avail_rule(const struct avail_request *request);

/*
 * Floor 2: whether a job that cons_tres could start is left to cons_tres. It
 * then waits for a large node, rather than hold less on a small one.
 */
bool avail_defers_to_cons_tres(const struct avail_request *request);

/* What the rule multiplies by, such as "the CPUs of its tasks". */
const char *avail_rule_text(enum avail_rule rule);

/* "node", "CPU" or "GPU". */
const char *avail_unit_name(enum avail_unit unit);

#endif
