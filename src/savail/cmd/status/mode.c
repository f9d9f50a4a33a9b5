/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whether the controller enforces the plugin's rules. Up to 24.11 its
 * configuration tells of a stale plugin. Later releases have no place for that,
 * so savail asks whether a job would run that only the plugin can place: one
 * exclusive task, with more memory per CPU than the node has for all its CPUs.
 */

#include "cmd/status/mode.h"

#include <unistd.h>

#include "slurm/node.h"
#include "slurm/site.h"
#include "slurm/stale.h"
#include "slurm/will_run.h"

/* Each test takes a job id, and the controller's locks for a moment. */
#define MOST_TRIALS 3

enum trial {
	INCONCLUSIVE,
	PASSES,
	FAILS
};

const char *mode_name(enum mode mode)
{
	static const char *const names[] = { [MODE_ENFORCING] = "enforcing",
					     [MODE_OBSERVING] = "observing",
					     [MODE_STALE] = "stale",
					     [MODE_OFF] = "off" };

	return names[mode];
}

static struct will_run _ask(const partition_info_t *partition,
			    const node_info_t *node, uint16_t cpus,
			    uint64_t memory)
{
	job_desc_msg_t desc;

	slurm_init_job_desc_msg(&desc);
	desc.name = "savail-status";
	desc.user_id = getuid();
	desc.group_id = getgid();
	desc.work_dir = "/";
	desc.partition = partition->name;
	desc.req_nodes = node->name;
	desc.shared = JOB_SHARED_NONE;
	desc.min_nodes = desc.max_nodes = desc.num_tasks = 1;
	desc.min_cpus = desc.cpus_per_task = cpus;
	desc.bitflags = JOB_NTASKS_SET;
	desc.pn_min_memory = memory;
	desc.time_limit = 1;
	return will_run_ask(desc, false);
}

/* A second test shows that nothing but memory, such as job_submit, decided. */
static enum trial _try(const partition_info_t *partition,
		       const node_info_t *node, uint64_t mb)
{
	struct will_run answer = _ask(partition, node, 1, mb | MEM_PER_CPU);

	if (answer.error)
		return ((answer.error !=
			 ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE) ||
			_ask(partition, node, 1, 1 | MEM_PER_CPU).error) ?
			       INCONCLUSIVE :
			       FAILS;
	return ((answer.plan->proc_cnt >= node->cpus_efctv) &&
		_ask(partition, node, node->cpus_efctv, mb | MEM_PER_CPU)
			.error) ?
		       PASSES :
		       INCONCLUSIVE;
}

/* A per-CPU figure that tells the plugins apart on the node, or zero. */
static uint64_t _telling_mb(const struct job_spec_site *site,
			    const node_info_t *node)
{
	uint64_t limit = job_spec_memory_limit(site) & ~MEM_PER_CPU, mb;

	if (!node || !node_is_in_service(node) ||
	    (node->node_state & NODE_STATE_RES) ||
	    (node->cpus_efctv <= node->threads))
		return 0;
	mb = (node_usable_mb(node) / node->cpus_efctv) + 1;
	return (limit && (mb > limit)) ? 0 : mb;
}

static enum trial _prove(const struct cluster_state *cluster)
{
	enum trial result = INCONCLUSIVE;
	int trials = 0;

	for (uint32_t i = 0; !result && (trials < MOST_TRIALS) &&
			     (i < cluster->partitions->record_count);
	     i++) {
		const partition_info_t *partition =
			&cluster->partitions->partition_array[i];
		struct job_spec_site site =
			site_read(cluster->config, partition);
		const node_info_t *node = NULL;

		if ((partition->state_up != PARTITION_UP) ||
		    !job_spec_counts_memory(&site))
			continue;
		for_each_index(index, partition->node_inx)
			if (!node &&
			    _telling_mb(&site, cluster_node(cluster, index)))
				node = cluster_node(cluster, index);
		if (!node)
			continue;
		trials++;
		result = _try(partition, node, _telling_mb(&site, node));
	}
	return result;
}

static struct mode_finding _find(const struct cluster_state *cluster,
				 bool observes)
{
	const char *stale = stale_plugin(cluster->config);
	enum mode configured = observes ? MODE_OBSERVING : MODE_ENFORCING;
	enum trial trial;

	if (COMPAT_SELECT_SHOWS_CONFIG)
		return (struct mode_finding){
			stale ? MODE_STALE : configured, true,
			stale ? stale : "the controller says so"
		};
	if (observes)
		return (struct mode_finding){
			stale ? MODE_STALE : MODE_OBSERVING, false,
			stale ? stale :
				"a stale plugin would place jobs alike, and only slurmctld's log tells them apart"
		};
	trial = _prove(cluster);
	if (trial == PASSES)
		return (struct mode_finding){
			MODE_ENFORCING, true,
			"the controller would run a job that only cons_avail can place"
		};
	if (trial == FAILS)
		return (struct mode_finding){
			MODE_STALE, true,
			"the controller refuses a job that cons_avail would place"
		};
	return (struct mode_finding){
		stale ? MODE_STALE : MODE_ENFORCING, false,
		stale ? stale :
			"no job that you may submit tells cons_avail from cons_tres; see slurmctld's log"
	};
}

struct mode_finding mode_find(struct cluster_state *cluster)
{
	struct avail_options options =
		avail_options_parse(cluster->config->sched_params, NULL, NULL);
	struct mode_finding found;

	if (!xstrstr(cluster->config->select_type, "avail"))
		return (struct mode_finding){
			MODE_OFF, true,
			xstrdup_printf("SelectType is %s",
				       cluster->config->select_type)
		};
	found = _find(cluster, options.observe);
	cluster->options = (found.mode == MODE_STALE) ?
				   (struct avail_options){
					   .policy = AVAIL_POLICY_CONS_TRES
				   } :
				   options;
	return found;
}
