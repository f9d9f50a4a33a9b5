/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The one reading of Slurm's fields, in the terms of the rules.
 *
 * The plugin copies the fields from slurmctld's records, and savail from
 * libslurm's replies. They have Slurm's names and Slurm's special values.
 */

#ifndef JOB_SPEC_H
#define JOB_SPEC_H

#include "avail_sharing.h"
#include "avail_sizing.h"
#include "slurm_release.h"

/*
 * In a job's bit_flags, far above Slurm's own: its pn_min_memory is zero for
 * the sake of its steps, and not because it asked for --mem=0.
 */
#define JOB_PER_CPU_CLEARED (UINT64_C(1) << 63)

/* In bit_flags too: the running job started with a default for its memory. */
#define JOB_STARTED_WITH_DEFAULT (UINT64_C(1) << 62)

/* In bit_flags too: we have set its share_res. See memory/max_mem.h. */
#define JOB_CHECKED_BY_TASKS (UINT64_C(1) << 61)

struct job_spec_default {
	bool is_set;
	uint64_t value;
};

/* What both slurm.conf and a partition can set. */
struct job_spec_settings {
	uint64_t def_mem_per_cpu; /* or per node, without MEM_PER_CPU */
	uint64_t max_mem_per_cpu;
	struct job_spec_default def_mem_per_gpu;
	struct job_spec_default def_cpu_per_gpu;
	uint16_t cr_type;
};

/* Where a job is to run. */
struct job_spec_site {
	uint32_t release; /* SLURM_VERSION_NUMBER */
	enum avail_policy policy;
	struct job_spec_settings cluster;
	struct job_spec_settings partition;
};

/* The fields that decide whether a job has its nodes alone. */
struct job_spec_sharing {
	uint64_t bit_flags;
	uint32_t het_job_id;
	uint16_t core_spec; /* NO_VAL16 too if the site allows none */
	bool whole_node; /* as asked for or, once it has started, as given */
	bool started;
	bool share_res; /* counts once it has started */
	/* Of its partition: */
	uint16_t max_share;
	uint16_t priority_tier;
};

/* Summed over the types of GPU. */
struct job_spec_gpus {
	uint64_t per_job;
	uint64_t per_node;
	uint64_t per_socket;
	uint64_t per_task;
	uint64_t mem_per_gpu;
	uint32_t cpus_per_gpu;
};

struct job_spec {
	struct job_spec_sharing sharing;
	struct job_spec_gpus gpus;
	uint64_t pn_min_memory;
	uint64_t orig_pn_min_memory;
	uint32_t num_tasks;
	uint32_t min_cpus;
	uint32_t min_nodes;
	uint32_t pn_min_cpus;
	uint32_t task_dist;
	uint16_t plane_size;
	uint16_t cpus_per_task;
	uint16_t orig_cpus_per_task;
	uint16_t ntasks_per_node;
	uint16_t ntasks_per_core;
	uint16_t ntasks_per_tres;
	uint16_t ntasks_per_socket;
	uint16_t sockets_per_node;
	uint16_t cores_per_socket;
	uint16_t threads_per_core;
	bool overcommit;
	bool batch_flag;
	bool from_sibling; /* another cluster of a federation passed it on */
	const char *submit_line; /* NULL if it is not known */
};

struct job_spec_node {
	uint64_t real_memory;
	uint64_t mem_spec_limit;
	uint64_t lost_mb; /* that counts against it now */
	uint64_t gpus; /* of the types that the job asks for */
	uint64_t all_gpus;
	uint32_t tot_cores;
	uint16_t tot_sockets;
	uint16_t cpus;
	uint16_t cpus_efctv;
	uint16_t tpc; /* CPUs to a core */
};

/* The value, or zero for any of Slurm's three ways of saying "not given". */
static inline uint32_t job_spec_given(uint16_t value)
{
	return (value >= RAW_NO_VAL16) ? 0 : value;
}

/* Take in one entry of a job_defaults_list. */
void job_spec_set_gpu_default(struct job_spec_settings *settings, uint16_t type,
			      uint64_t value);

/* Whether the partition has a SelectTypeParameters that Slurm heeds. */
bool job_spec_has_own_cr_type(const struct job_spec_site *site);

/* Whether memory is consumable in the partition. */
bool job_spec_counts_memory(const struct job_spec_site *site);

/* The partition's default and its limit, in the form of pn_min_memory. */
uint64_t job_spec_default_memory(const struct job_spec_site *site);
uint64_t job_spec_memory_limit(const struct job_spec_site *site);

/* The DefMemPerGPU in force in the partition, or zero. */
uint64_t job_spec_default_mem_per_gpu(const struct job_spec_site *site);

/* The partition's MaxMemPerNode. Zero if none, or memory is not consumable. */
uint64_t job_spec_max_mem_per_node(const struct job_spec_site *site);

/* Whether there is such a limit, and the plugin can take its check over. */
bool job_spec_max_mem_taken_over(const struct job_spec_site *site);

/* The task count that the user gave, or zero. */
uint32_t job_spec_task_total(const struct job_spec *job, uint32_t release);

struct avail_request job_spec_request(const struct job_spec *job,
				      const struct job_spec_site *site);

/*
 * A node as the job would have it if it were whole and empty. A loss lowers its
 * room_mb. It lowers usable_mb only for a job that takes whatever a node has,
 * so no other job holds less for it.
 */
struct avail_share job_spec_share(const struct avail_request *request,
				  const struct job_spec_node *node);

/* So many of a node's CPUs, less the threads that the job leaves unused. */
uint32_t job_spec_usable_cpus(const struct avail_request *request,
			      uint32_t cpus, uint16_t tpc);

/* Whether the job has, or would be given, whole nodes. */
bool job_spec_whole_node(const struct job_spec_sharing *job);

struct avail_job_sharing job_spec_sharing(const struct job_spec_sharing *job);

/* What a victim's PreemptMode comes to under the cluster's. */
enum avail_preemption job_spec_preemption(uint16_t victim_mode,
					  uint16_t cluster_mode);

/*
 * Whether a job that has started is in the way on its nodes: it runs, or gang
 * will resume it. Any other suspended job has to ask before it resumes.
 */
bool job_spec_occupies(bool suspended, uint32_t priority,
		       uint16_t cluster_mode);

#endif
