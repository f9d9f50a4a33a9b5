/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Measures lost memory:
 *
 *   lost = usable - (available + what jobs use and the kernel cannot reclaim)
 *
 * Available is MemAvailable, and the part of ZFS's cache that can be shrunk.
 * What a job takes leaves the one and joins the other, so the sum holds still.
 */

#include "cmd/probe/cgroups.h"
#include "cmd/probe/job_files.h"
#include "cmd/probe/loss.h"
#include "slurm/node.h"

#include "src/common/stepd_api.h"

/* Slurm may call a node idle whose jobs are suspended; their steps remain. */
static bool _has_steps(const node_info_t *node)
{
	__typeof__(stepd_available(NULL, NULL)) steps =
		stepd_available(NULL, node->name);
	bool has_steps = steps && list_count(steps);

	FREE_NULL_LIST(steps);
	return has_steps;
}

/* meminfo is the host's, and a container may reach its own limit first. */
static void _keep_to_container(struct probe *probe,
			       const struct cgroups *cgroups)
{
	probe->limit_mb = avail_min(cgroups->limit_mb, probe->memory.total_mb);
	probe->evidence.available_mb =
		probe->memory.available_mb + probe->memory.zfs_cache_mb;
	if (probe_is_in_container(probe))
		probe->evidence.available_mb =
			avail_min(probe->evidence.available_mb,
				  avail_sub(cgroups->limit_mb,
					    cgroups->container.total_mb));
}

static void _find_holders(struct probe *probe, const struct cgroups *cgroups)
{
	const struct meminfo *memory = &probe->memory;
	struct cgroup_use all = { .shared_mb = memory->shared_mb,
				  .process_mb = memory->process_mb };
	struct holders *holders = &probe->holders;
	uint64_t rest = avail_sub(probe->limit_mb,
				  avail_add(probe->evidence.available_mb,
					    cgroups->jobs.total_mb));

	if (probe_is_in_container(probe)) {
		all = cgroups->container;
	} else {
		holders->huge_pages_mb = memory->huge_pages_mb;
		holders->slab_mb = memory->slab_mb;
	}
	holders->tmpfs_mb = avail_sub(all.shared_mb, cgroups->jobs.shared_mb);
	holders->processes_mb =
		avail_sub(all.process_mb, cgroups->jobs.process_mb);
	holders->other_mb = avail_sub(
		rest, holders->tmpfs_mb + holders->huge_pages_mb +
			      holders->slab_mb + holders->processes_mb);
}

/* A loss within the tolerance counts as none. */
static uint64_t _lost_mb(const struct probe *probe, uint64_t jobs_mb)
{
	uint64_t lost =
		avail_sub(node_usable_mb(probe->node),
			  avail_add(probe->evidence.available_mb, jobs_mb));

	return (lost > probe->tolerance_mb) ? lost : 0;
}

/*
 * A job may take or free memory meanwhile, or start or end. So read its cgroup
 * on both sides of meminfo, and believe the larger figure.
 */
static struct cgroups _read_memory(struct probe *probe, const char *meminfo)
{
	const char *mountpoint = cgroups_mountpoint(),
		   *name = probe->node->name;
	struct cgroups before = cgroups_read(mountpoint, name, 0), after;

	probe->memory = meminfo_read(meminfo);
	after = cgroups_read(mountpoint, name, probe->memory.kernel_mb);
	return (before.jobs.total_mb > after.jobs.total_mb) ? before : after;
}

void probe_measure_loss(struct probe *probe, const char *meminfo)
{
	const node_info_t *node = probe->node;
	struct drain_evidence *evidence = &probe->evidence;
	bool has_steps = _has_steps(node);
	struct cgroups cgroups = _read_memory(probe, meminfo);

	has_steps = has_steps || _has_steps(node);
	probe->has_jobs = has_steps || IS_NODE_ALLOCATED(node) ||
			  IS_NODE_MIXED(node) || IS_NODE_COMPLETING(node);
	probe->cgroup_version = cgroups.version;
	if (!probe->has_jobs) /* so whatever is in their cgroups is left over */
		cgroups.jobs = (struct cgroup_use){ 0 };
	probe->knows_jobs = !probe->has_jobs || cgroups.job_count ||
			    (cgroups.version && !has_steps);
	_keep_to_container(probe, &cgroups);

	if (probe->has_jobs && probe->knows_jobs && cgroups.removed_shared_mb &&
	    _lost_mb(probe, cgroups.jobs.total_mb)) {
		uint64_t files_mb = avail_min(job_files_mb(node->name),
					      cgroups.removed_shared_mb);

		cgroups.jobs.total_mb += files_mb;
		cgroups.jobs.shared_mb += files_mb;
	}

	evidence->jobs_mb = cgroups.jobs.total_mb;
	evidence->lost_mb = _lost_mb(probe, evidence->jobs_mb);
	/* Whatever the jobs use, nothing is lost if enough is left. */
	evidence->measured = probe->knows_jobs || !evidence->lost_mb;
	if (!evidence->measured)
		evidence->lost_mb = 0;
	_find_holders(probe, &cgroups);
}
