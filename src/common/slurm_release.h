/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What job_spec has to know of Slurm without its headers: the constants in a
 * job's fields, and how releases differ in what those fields mean.
 */

#ifndef SLURM_RELEASE_H
#define SLURM_RELEASE_H

#include <stdbool.h>
#include <stdint.h>

/* Each becomes RAW_name. Code that has Slurm's headers asserts the values. */
#define SLURM_CONSTANTS(X)                    \
	X(NO_VAL16, 0xfffe)                   \
	X(NO_VAL, 0xfffffffe)                 \
	X(JOB_DEF_CPU_PER_GPU, 0x1)           \
	X(JOB_DEF_MEM_PER_GPU, 0x2)           \
	X(MEM_PER_CPU, 0x8000000000000000)    \
	X(CORE_SPEC_THREAD, 0x8000)           \
	X(SHARED_FORCE, 0x8000)               \
	X(GRES_ENFORCE_BIND, 0x10)            \
	X(JOB_NTASKS_SET, 0x4000)             \
	X(BF_WHOLE_NODE_TEST, 0x10000)        \
	X(JOB_MEM_SET, 0x800000)              \
	X(CR_SOCKET, 0x2)                     \
	X(CR_CORE, 0x4)                       \
	X(CR_MEMORY, 0x10)                    \
	X(CR_ONE_TASK_PER_CORE, 0x100)        \
	X(CR_PACK_NODES, 0x200)               \
	X(CR_CORE_DEFAULT_DIST_BLOCK, 0x1000) \
	X(PREEMPT_MODE_SUSPEND, 0x1)          \
	X(PREEMPT_MODE_REQUEUE, 0x2)          \
	X(PREEMPT_MODE_CANCEL, 0x8)           \
	X(PREEMPT_MODE_GANG, 0x8000)          \
	X(SLURM_DIST_NODECYCLIC, 0x1)         \
	X(SLURM_DIST_PLANE, 0x4)              \
	X(SLURM_DIST_SOCKBLOCK, 0x20)         \
	X(SLURM_DIST_SOCKMASK, 0xf0f0)        \
	X(SLURM_DIST_UNKNOWN, 0x2000)         \
	X(SLURM_DIST_NODEMASK, 0xf00f)        \
	X(SLURM_DIST_STATE_BASE, 0xffff)      \
	X(SLURM_DIST_NO_PACK_NODES, 0x400000) \
	X(SLURM_DIST_PACK_NODES, 0x800000)

#define DEFINE_RAW(name, value) static const uint64_t RAW_##name = (value);
#define ASSERT_RAW(name, value) \
	_Static_assert((name) == (value), #name " has changed in this Slurm");

SLURM_CONSTANTS(DEFINE_RAW)

/* A release is a SLURM_VERSION_NUMBER. */
static inline bool release_since(uint32_t release, uint32_t major,
				 uint32_t minor)
{
	return release >= ((major << 16) | (minor << 8));
}

/* Whether num_tasks is set even if the user gave no task count. */
static inline bool release_fills_in_num_tasks(uint32_t release)
{
	return release_since(release, 23, 2);
}

/* Whether --ntasks-per-node is announced for every node, whatever -n says. */
static inline bool release_announces_most_per_node(uint32_t release,
						   bool batch_flag)
{
	return batch_flag ? !release_since(release, 23, 2) :
			    !release_since(release, 24, 5);
}

/* Whether a step with --gpus keeps to the first nodes that have so many. */
static inline bool release_narrows_steps_by_gpus(uint32_t release)
{
	return release_since(release, 23, 2);
}

/* Whether srun inherits the job's --cpus-per-task. */
static inline bool release_passes_on_cpus_per_task(uint32_t release)
{
	return release_since(release, 23, 11);
}

/* Whether a batch job's SLURM_TASKS_PER_NODE ignores its --distribution. */
static inline bool release_announces_block_layout(uint32_t release)
{
	return !release_since(release, 26, 5);
}

/* Whether Slurm checks MaxMemPerNode by a partition's max_cpu_cnt. */
static inline bool release_checks_by_max_cpu_cnt(uint32_t release)
{
	return release_since(release, 24, 11);
}

/* Whether a partition with DefMemPerCPU=0 takes the cluster's default. */
static inline bool release_ignores_zero_per_cpu(uint32_t release)
{
	return release_since(release, 25, 5);
}

/* Whether a select plugin hears nothing of a job's steps. */
static inline bool release_hides_steps(uint32_t release)
{
	return release_since(release, 25, 5);
}

/* For a version number as Slurm packs it, such as that of 24.11.4. */
#define RELEASE_SERIES(number) ((number) >> 8)
#define RELEASE_FORMAT "%u.%02u.%u"
#define RELEASE_PARTS(number)                                  \
	(((number) >> 16) & 0xffU), (((number) >> 8) & 0xffU), \
		((number) % 0x100U)

/* In "scontrol show config", up to 24.11: why the plugin only forwards. */
#define RELEASE_FORWARDING_KEY "ConsAvailOnlyForwards"

#endif
