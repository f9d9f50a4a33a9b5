/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm's headers, and all that differs between its releases.
 * No other file of savail looks at Slurm's version.
 *
 * libslurm exports only names that start with slurm_. slurm_xlator.h maps
 * Slurm's own names to those, so xmalloc(), xstrfmtcat() and the like work.
 */

#ifndef SAVAIL_COMPAT_H
#define SAVAIL_COMPAT_H

#include "config.h"

#include "slurm/slurm.h"
#include "slurm/slurmdb.h"

#include "slurm_release.h"

#define SLURM_SINCE(major, minor) \
	(SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(major, minor, 0))

/* First, because it renames what the others declare. */
#include "src/common/slurm_xlator.h"

#include "src/common/job_resources.h"
#include "src/common/parse_time.h"
#include "src/common/read_config.h"
#include "src/common/slurm_protocol_defs.h"
#include "src/common/xmalloc.h"
#include "src/common/xstring.h"

#if SLURM_SINCE(23, 2)
#define COMPAT_CGROUP_H "src/interfaces/cgroup.h"
#else
#define COMPAT_CGROUP_H "src/common/cgroup.h"
#endif

/* Whether a select plugin can add to the controller's configuration reply. */
#define COMPAT_SELECT_SHOWS_CONFIG (!SLURM_SINCE(25, 5))

/* Whether a job of one node may have a node that is below no switch. */
#define COMPAT_ONE_NODE_NEEDS_NO_SWITCH SLURM_SINCE(26, 5)

/* Unless SlurmdParameters has allow_ecores. */
#define COMPAT_SLURMD_DROPS_ECORES SLURM_SINCE(23, 2)

/* A pointer to one of Slurm's host lists. */
#if SLURM_SINCE(23, 11)
typedef hostlist_t *hostlist_ptr;
#else
typedef hostlist_t hostlist_ptr;
#endif

#if SLURM_SINCE(26, 5)
#define slurm_free_ctl_conf slurm_free_conf
#endif

#if SLURM_SINCE(25, 11)
#define CR_CORE SELECT_CORE
#define CR_CORE_DEFAULT_DIST_BLOCK SELECT_CORE_DEFAULT_DIST_BLOCK
#define CR_CPU SELECT_CPU
#define CR_LLN SELECT_LLN
#define CR_MEMORY SELECT_MEMORY
#define CR_ONE_TASK_PER_CORE SELECT_ONE_TASK_PER_CORE
#define CR_PACK_NODES SELECT_PACK_NODES
#define CR_SOCKET SELECT_SOCKET
#endif

SLURM_CONSTANTS(ASSERT_RAW)

/* The flag of SlurmdParameters=config_overrides, under its later name. */
#ifndef CONF_FLAG_OR
#define CONF_FLAG_OR CTL_CONF_OR
#endif

/* The same for AllowSpecResourcesUsage. */
#ifndef CONF_FLAG_ASRU
#define CONF_FLAG_ASRU CTL_CONF_ASRU
#endif

/* Flags that earlier releases never set. */
#ifndef NODE_STATE_BLOCKED
#define NODE_STATE_BLOCKED 0
#endif
#ifndef PREEMPT_MODE_PRIORITY
#define PREEMPT_MODE_PRIORITY 0
#endif

/* The flag of TaskPluginParam=SlurmdSpecOverride. */
#if SLURM_SINCE(25, 5)
#define COMPAT_SPEC_OVERRIDE SLURMD_SPEC_OVERRIDE
#else
#define COMPAT_SPEC_OVERRIDE 0
#endif

/* Whether a partition's Nodes= may hold words such as feature{gpu}. */
#define COMPAT_HOSTLIST_FUNCTIONS SLURM_SINCE(24, 11)

static inline uint64_t compat_node_alloc_mb(const node_info_t *node)
{
#if SLURM_SINCE(25, 5)
	return node->alloc_memory;
#else
	uint64_t mb = 0;

	slurm_get_select_nodeinfo(node->select_nodeinfo,
				  SELECT_NODEDATA_MEM_ALLOC,
				  NODE_STATE_ALLOCATED, &mb);
	return mb;
#endif
}

static inline uint16_t compat_node_alloc_cpus(const node_info_t *node)
{
#if SLURM_SINCE(25, 5)
	return node->alloc_cpus;
#else
	uint16_t cpus = 0;

	slurm_get_select_nodeinfo(node->select_nodeinfo, SELECT_NODEDATA_SUBCNT,
				  NODE_STATE_ALLOCATED, &cpus);
	return cpus;
#endif
}

/* Whether MaxTRESRunMinsPerUser and MaxTRESRunMinsPerAccount have effect. */
#define COMPAT_COUNTS_RUN_MINUTES_BY_USER SLURM_SINCE(24, 5)

static inline const uint64_t *
compat_used_run_seconds(const slurmdb_used_limits_t *used)
{
#if SLURM_SINCE(24, 5)
	return used->tres_run_secs;
#else
	(void) used;
	return NULL;
#endif
}

#if SLURM_SINCE(23, 2)
#include "src/interfaces/jobacct_gather.h"
typedef list_t *list_ptr;
#else
#include "src/common/slurm_jobacct_gather.h"
typedef List list_ptr;
#endif

/* slurmdbd.conf as a list of config_key_pair_t, or NULL. */
static inline list_ptr compat_slurmdbd_config(void *connection)
{
#if SLURM_SINCE(26, 5)
	static slurmdbd_conf_t *config; /* left to the exit */

	return slurmdb_config_get(connection, &config) ?
		       NULL :
		       slurmdb_config_get_keypairs(config);
#else
	return slurmdb_config_get(connection);
#endif
}

#ifndef PRIORITY_FLAGS_MAX_TRES_GRES
#define PRIORITY_FLAGS_MAX_TRES_GRES 0
#endif

static inline int compat_load_steps(uint32_t job_id,
				    job_step_info_response_msg_t **steps)
{
#if SLURM_SINCE(25, 11)
	slurm_step_id_t id = SLURM_STEP_ID_INITIALIZER;

	id.job_id = job_id;
	return slurm_get_job_steps(&id, steps, SHOW_ALL);
#else
	return slurm_get_job_steps(0, job_id, NO_VAL, steps, SHOW_ALL);
#endif
}

static inline const char *compat_step_tres(const job_step_info_t *step)
{
#if SLURM_SINCE(25, 5)
	return step->tres_fmt_alloc_str;
#else
	return step->tres_alloc_str;
#endif
}

/* The flag of SelectTypeParameters=ENFORCE_BINDING_GRES. */
#if SLURM_SINCE(25, 11)
#define ENFORCE_BINDING_GRES SELECT_ENFORCE_BINDING_GRES
#elif !defined(ENFORCE_BINDING_GRES)
#define ENFORCE_BINDING_GRES 0
#endif

/* The field of --segment; before 24.05, one that is always zero. */
static inline uint16_t *compat_segment_size(job_desc_msg_t *desc)
{
#if SLURM_SINCE(24, 5)
	return &desc->segment_size;
#else
	static uint16_t none;

	(void) desc;
	none = 0;
	return &none;
#endif
}

/* The node's own Parameters=, which add to SlurmdParameters; or NULL. */
static inline const char *compat_node_parameters(const node_info_t *node)
{
#if SLURM_SINCE(25, 11)
	return node->parameters;
#else
	(void) node;
	return NULL;
#endif
}

#ifndef CONF_FLAG_SJS /* AccountingStoreFlags=job_script */
#define CONF_FLAG_SJS CTL_CONF_SJS
#endif

#define COMPAT_HAS_CONS_RES (!SLURM_SINCE(23, 11))

/* Whether a job with no --nodes may show its likely count as its maximum. */
#define REPORTS_ESTIMATE_AS_MAX_NODES SLURM_SINCE(23, 11)

/* Whether the CPUs that MaxMemPerCPU adds for --mem are dealt to the tasks. */
#define COMPAT_SPREADS_ADDED_CPUS SLURM_SINCE(24, 11)

/* Whether sbatch refuses licenses on a later component of a job. */
#define COMPAT_ONLY_LEADER_HAS_LICENSES SLURM_SINCE(23, 2)

/* The flag of a job whose task count Slurm has made its most nodes, or zero. */
#if SLURM_SINCE(26, 5)
#define COMPAT_IMPLICIT_MAX_NODES JOB_IMPLICIT_MAX_NODES
#else
#define COMPAT_IMPLICIT_MAX_NODES 0
#endif

#if SLURM_SINCE(24, 5)
#include "src/common/job_state_reason.h"
#endif

static inline const char *compat_job_reason(const job_info_t *job)
{
#if SLURM_SINCE(24, 5)
	return job_state_reason_string(job->state_reason);
#else
	return job_reason_string(job->state_reason);
#endif
}

/* Earlier releases do not show --exclusive where OverSubscribe overrides it. */
static inline bool compat_job_asks_whole_nodes(const job_info_t *job)
{
#if SLURM_SINCE(26, 5)
	if (job->exclusive == JOB_EXCLUSIVE_NODE)
		return true;
#endif
	return job->shared == JOB_SHARED_NONE;
}

/* The command that submitted the job, or NULL where Slurm does not show it. */
static inline const char *compat_submit_line(const job_info_t *job)
{
#if SLURM_SINCE(25, 11)
	return job->submit_line;
#else
	(void) job;
	return NULL;
#endif
}

/* How sbatch settles its options. */
#define COMPAT_SBATCH_COUNTS_TASKS \
	(!SLURM_SINCE(23, 2)) /* from those per node */
#define COMPAT_CHOOSES_FROM_NODELIST SLURM_SINCE(23, 2)
#define COMPAT_BOUNDS_TASKS_PER_CORE SLURM_SINCE(23, 2)
#define COMPAT_SCRIPT_ESCAPES_SPACE SLURM_SINCE(24, 5)

/*
 * Whether sbatch queues a job with no look at nodes: one over any limit of its
 * partition, one with more CPUs than that has, or one outside its node counts.
 */
#define COMPAT_QUEUES_BARRED_JOBS (!SLURM_SINCE(24, 11))
#define COMPAT_QUEUES_TOO_MANY_CPUS \
	(COMPAT_QUEUES_BARRED_JOBS || SLURM_SINCE(25, 5))
#define COMPAT_QUEUES_WRONG_NODE_COUNTS \
	(COMPAT_QUEUES_BARRED_JOBS || SLURM_SINCE(25, 11))

/* Whether sbatch counts a node's specialized CPUs against MaxCPUsPerNode. */
#define COMPAT_SPEC_CPUS_COUNT_AT_SUBMIT \
	(SLURM_SINCE(24, 11) && !SLURM_SINCE(25, 5))

/* Whether Slurm's test prefers the same nodes as the scheduler. */
#define COMPAT_TEST_WEIGHS_NODES SLURM_SINCE(24, 11)

/* Whether cons_tres deals --ntasks-per-node tasks even if --ntasks is less. */
#define COMPAT_DEALS_TASKS_PER_NODE SLURM_SINCE(25, 11)

/* Whether the scheduler turns down more nodes than a job may have. */
#define COMPAT_TURNS_DOWN_EXTRA_NODES (!SLURM_SINCE(26, 5))

/* Whether cons_tres gives up on tasks that the chosen CPUs are too few for. */
#define COMPAT_DEALING_CAN_FAIL SLURM_SINCE(24, 11)

/* Whether AllowAccounts needs associations enforced, and covers subaccounts. */
#define COMPAT_ADMITS_BY_ASSOCIATION SLURM_SINCE(23, 2)

static inline bool compat_lacks_licenses(int error)
{
#if SLURM_SINCE(23, 2)
	return error == ESLURM_LICENSES_UNAVAILABLE;
#else
	(void) error;
	return false;
#endif
}

#if SLURM_SINCE(23, 2)
#define COMPAT_SPANK_HEADER "src/common/spank.h"
#else
#define COMPAT_SPANK_HEADER "src/common/plugstack.h"
#endif

/* --exclusive=topo, or a partition with ExclusiveTopo. */
static inline bool
compat_wants_topology_alone(const job_info_t *job,
			    const partition_info_t *partition)
{
#ifdef JOB_SHARED_TOPO
	return (job->shared == JOB_SHARED_TOPO) ||
	       (partition->flags & PART_FLAG_EXCLUSIVE_TOPO);
#else
	(void) job, (void) partition;
	return false;
#endif
}

static inline int compat_load_job(job_info_msg_t **reply, uint32_t job_id,
				  uint16_t show_flags)
{
#if SLURM_SINCE(26, 5)
	slurm_step_id_t id = SLURM_STEP_ID_INITIALIZER;

	id.job_id = job_id;
	return slurm_load_job(reply, id, show_flags);
#else
	return slurm_load_job(reply, job_id, show_flags);
#endif
}

/*
 * Whether topology.yaml may set a topology that TopologyPlugin does not show.
 */
#define COMPAT_TOPOLOGY_YAML SLURM_SINCE(25, 5)

static inline int compat_load_topology(const partition_info_t *partition,
				       topo_info_response_msg_t **reply)
{
#if COMPAT_TOPOLOGY_YAML
	return slurm_load_topo(reply, partition->topology_name);
#else
	(void) partition;
	return slurm_load_topo(reply);
#endif
}

static inline void compat_print_topology(FILE *stream,
					 topo_info_response_msg_t *reply)
{
#if SLURM_SINCE(25, 5)
	slurm_print_topo_info_msg(stream, reply, NULL, NULL, 1);
#elif SLURM_SINCE(23, 11)
	slurm_print_topo_info_msg(stream, reply, NULL, 1);
#else
	slurm_print_topo_info_msg(stream, reply, 1);
#endif
}

/* Parse slurm.conf and load no plugin, as 23.02 otherwise would. */
static inline int compat_parse_conf(const char *path)
{
#if SLURM_SINCE(23, 2) && !SLURM_SINCE(23, 11)
	return slurm_conf_init_load(path, false);
#else
	return slurm_conf_init(path);
#endif
}

static inline bool compat_given_whole_nodes(const job_resources_t *resources)
{
#if SLURM_SINCE(24, 5)
	return resources->whole_node & WHOLE_NODE_REQUIRED;
#else
	return resources->whole_node == WHOLE_NODE_REQUIRED;
#endif
}

#endif
