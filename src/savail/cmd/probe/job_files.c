/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Files in tmpfs that belong to a running job, but not to its cgroup.
 *
 * Slurm removes a job's cgroup whenever the job has no step on the node, as
 * between two srun. A batch step keeps it, and so does PrologFlags=Contain.
 * For other jobs, a file is theirs if their user wrote it since they began.
 */

#include "cmd/probe/job_files.h"

#include <ftw.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "avail_math.h"
#include "slurm/controller.h"
#include "util/hosts.h"

#define BLOCKS_PER_MB 2048
#define MAX_OPEN_FOLDERS 16

struct owner {
	uid_t uid;
	time_t since; /* the start of their oldest such job, or 0 */
};

static struct { /* nftw() passes no argument on */
	const char *node_name;
	struct owner *owners;
	size_t owner_count;
	uint64_t blocks;
} walk;

static bool _can_lose_its_cgroup(const job_info_t *job)
{
	hostlist_ptr hosts;
	bool is_here;

	if ((!IS_JOB_RUNNING(job) && !IS_JOB_SUSPENDED(job)) ||
	    (job->batch_flag && !xstrcmp(job->batch_host, walk.node_name)))
		return false;
	hosts = hosts_new(job->nodes);
	is_here = slurm_hostlist_find(hosts, walk.node_name) >= 0;
	slurm_hostlist_destroy(hosts);
	return is_here;
}

static time_t _oldest_start(uid_t uid)
{
	job_info_msg_t *jobs;
	time_t oldest = 0;

	if (slurm_load_job_user(&jobs, uid, SHOW_ALL))
		controller_fail("load the jobs");
	for (uint32_t i = 0; i < jobs->record_count; i++) {
		const job_info_t *job = &jobs->job_array[i];

		if ((!oldest || (job->start_time < oldest)) &&
		    _can_lose_its_cgroup(job))
			oldest = job->start_time;
	}
	slurm_free_job_info_msg(jobs);
	return oldest;
}

static time_t _since(uid_t uid)
{
	for (size_t i = 0; i < walk.owner_count; i++)
		if (walk.owners[i].uid == uid)
			return walk.owners[i].since;
	xrecalloc(walk.owners, walk.owner_count + 1, sizeof(*walk.owners));
	walk.owners[walk.owner_count] =
		(struct owner){ uid, _oldest_start(uid) };
	return walk.owners[walk.owner_count++].since;
}

static int _add_file(const char *path, const struct stat *file, int type,
		     struct FTW *place)
{
	time_t since;

	(void) path;
	(void) place;
	if ((type != FTW_F) || !file->st_blocks)
		return 0;
	since = _since(file->st_uid);
	if (since && (file->st_ctime >= since))
		walk.blocks = avail_add(walk.blocks, file->st_blocks);
	return 0;
}

uint64_t job_files_mb(const char *node_name)
{
	static const char *const folders[] = { "/dev/shm/", "/tmp/" };

	if (slurm_conf.prolog_flags & PROLOG_FLAG_CONTAIN)
		return 0;
	walk.node_name = node_name;
	walk.blocks = 0;
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		struct statfs mounted;

		if (!statfs(folders[i], &mounted) &&
		    (mounted.f_type == TMPFS_MAGIC))
			(void) nftw(folders[i], _add_file, MAX_OPEN_FOLDERS,
				    FTW_PHYS | FTW_MOUNT);
	}
	xfree(walk.owners);
	walk.owner_count = 0;
	return walk.blocks / BLOCKS_PER_MB;
}
