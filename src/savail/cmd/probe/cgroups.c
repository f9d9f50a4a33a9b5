/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the memory controller has charged to Slurm's jobs. Their cgroups are:
 *
 *   v1  MOUNT/memory/slurm/uid_UID/job_ID
 *   v2  MOUNT/system.slice/slurmstepd.scope/job_ID
 *
 * A Slurm built for several slurmd on a host has slurm_NODE and
 * NODE_slurmstepd.scope. CgroupSlice renames the slice, and from 26.05 a v2
 * job is named by its SLUID. A cgroup can vanish at any time: that is no error.
 */

#include "cmd/probe/cgroups.h"

#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

#include "avail_math.h"
#include "slurm/conf_guard.h"
#include "util/compat.h"

#include COMPAT_CGROUP_H

#define DEFAULT_MOUNTPOINT "/sys/fs/cgroup"
#define MAX_BYTES 16384 /* memory.stat has about 2000 */
#define MB(bytes) ((bytes) >> 20)
#define NO_LIMIT (UINT64_C(1) << 62) /* v1 writes nearly 2^63 for none */
#define SLUID_LENGTH 14

/* libslurm exports it under this name, but does not declare it. */
extern int slurm_cgroup_conf_init(void);

struct hierarchy {
	unsigned int version;
	uint64_t kernel_bytes;
};

struct charge { /* in bytes, as many small jobs would be lost to rounding */
	uint64_t total, shared, process;
};

const char *cgroups_mountpoint(void)
{
	char *path = get_extra_conf_path("cgroup.conf");
	const char *mountpoint = NULL;

	if (!access(path, R_OK)) {
		conf_guard_begin("cannot find the jobs' cgroups without a "
				 "valid cgroup.conf",
				 true);
		(void) slurm_cgroup_conf_init(); /* it fails by fatal() */
		conf_guard_end();
		mountpoint = slurm_cgroup_conf.cgroup_mountpoint;
	}
	xfree(path);
	return mountpoint ? mountpoint : DEFAULT_MOUNTPOINT;
}

/* The start of a file, with a newline before each line. False if empty. */
static bool _read(const char *folder, const char *name, char text[MAX_BYTES])
{
	char *path = xstrdup_printf("%s/%s", folder, name);
	FILE *file = fopen(path, "re");
	size_t length = file ? fread(text + 1, 1, MAX_BYTES - 2, file) : 0;

	text[0] = '\n';
	text[length + 1] = '\0';
	if (file)
		(void) fclose(file);
	xfree(path);
	return length;
}

static uint64_t _number(const char *folder, const char *name,
			uint64_t otherwise)
{
	char text[MAX_BYTES], *end;
	uint64_t number;

	(void) _read(folder, name, text);
	number = strtoull(text, &end, 10);
	return (end == text) ? otherwise : number;
}

static uint64_t _field(const char *stat, const char *key)
{
	char *start = xstrdup_printf("\n%s ", key);
	const char *line = strstr(stat, start);
	uint64_t bytes = line ? strtoull(line + strlen(start), NULL, 10) : 0;

	xfree(start);
	return bytes;
}

/*
 * The anon lists hold tmpfs too. v1 does not tell the kernel's memory from its
 * cache of file names, but the former cannot exceed the whole machine's.
 * memory.stat can lag behind a job that grows, which the usage does not.
 */
static struct charge _charge_v1(const char *folder, const char *stat,
				uint64_t kernel_bytes)
{
	uint64_t kernel = _number(folder, "memory.kmem.usage_in_bytes", 0);
	uint64_t cache = avail_add(_field(stat, "total_active_file"),
				   _field(stat, "total_inactive_file"));
	uint64_t listed =
		avail_add(avail_add(_field(stat, "total_active_anon"),
				    _field(stat, "total_inactive_anon")),
			  _field(stat, "total_unevictable"));
	uint64_t charged =
		avail_sub(_number(folder, "memory.usage_in_bytes", 0),
			  avail_add(cache, kernel));

	return (struct charge){ avail_add(avail_max(listed, charged),
					  avail_min(kernel, kernel_bytes)),
				_field(stat, "total_shmem"),
				_field(stat, "total_rss") };
}

/* All but what MemAvailable counts. */
static struct charge _charge_v2(const char *folder, const char *stat)
{
	uint64_t cache = avail_add(avail_add(_field(stat, "active_file"),
					     _field(stat, "inactive_file")),
				   _field(stat, "slab_reclaimable"));

	return (struct charge){ avail_sub(_number(folder, "memory.current", 0),
					  cache),
				_field(stat, "shmem"), _field(stat, "anon") };
}

/* Add the charge of a cgroup and all below it, if it has one. */
static bool _add_charge(const struct hierarchy *hierarchy, const char *folder,
			struct charge *sum)
{
	char stat[MAX_BYTES];
	struct charge charge;

	if (!_read(folder, "memory.stat", stat))
		return false;
	charge = (hierarchy->version == 1) ?
			 _charge_v1(folder, stat, hierarchy->kernel_bytes) :
			 _charge_v2(folder, stat);
	sum->total = avail_add(sum->total, charge.total);
	sum->shared = avail_add(sum->shared, charge.shared);
	sum->process = avail_add(sum->process, charge.process);
	return true;
}

static struct cgroup_use _in_mb(struct charge charge)
{
	return (struct cgroup_use){ MB(charge.total), MB(charge.shared),
				    MB(charge.process) };
}

/* The paths that match pattern below folder, which is taken literally. */
static glob_t _find(const char *folder, const char *pattern)
{
	char *whole = NULL;
	glob_t found = { 0 };

	for (; *folder; folder++)
		xstrfmtcat(whole, "%s%c", strchr("*?[\\", *folder) ? "\\" : "",
			   *folder);
	xstrfmtcat(whole, "/%s", pattern);
	if (glob(whole, GLOB_ONLYDIR, NULL, &found))
		found.gl_pathc = 0;
	xfree(whole);
	return found;
}

/* Slurm leaves a cgroup behind if it cannot remove it. That is not a job. */
static bool _has_processes(const struct hierarchy *hierarchy, const char *job)
{
	static const char *const levels[] = { ".", "step_*", "step_*/*" };
	char text[MAX_BYTES];
	bool any = false;

	if (hierarchy->version == 2)
		return _read(job, "cgroup.events", text) &&
		       _field(text, "populated");
	for (size_t i = 0; !any && (i < ARRAY_SIZE(levels)); i++) {
		glob_t found = _find(job, levels[i]);

		for (size_t j = 0; !any && (j < found.gl_pathc); j++)
			any = _read(found.gl_pathv[j], "cgroup.procs", text);
		globfree(&found);
	}
	return any;
}

static bool _is_job(const char *path)
{
	const char *name = strrchr(path, '/') + 1;

	return !fnmatch("job_+([0-9])", name, FNM_EXTMATCH) ||
	       (!fnmatch("s+([0-9A-Z])", name, FNM_EXTMATCH) &&
		(strlen(name) == SLUID_LENGTH));
}

/* Read the jobs below Slurm's own cgroup, if pattern finds that. */
static void _read_jobs(const struct hierarchy *hierarchy, const char *top,
		       const char *pattern, struct cgroups *cgroups)
{
	glob_t roots = _find(top, pattern);
	struct charge all = { 0 }, jobs = { 0 };

	for (size_t i = 0; i < roots.gl_pathc; i++) {
		glob_t found;

		if (!_add_charge(hierarchy, roots.gl_pathv[i], &all))
			continue;
		cgroups->version = hierarchy->version;
		found = _find(roots.gl_pathv[i],
			      (hierarchy->version == 1) ? "uid_*/*" : "*");
		for (size_t j = 0; j < found.gl_pathc; j++) {
			const char *job = found.gl_pathv[j];

			if (_is_job(job) && _has_processes(hierarchy, job) &&
			    _add_charge(hierarchy, job, &jobs))
				cgroups->job_count++;
		}
		globfree(&found);
	}
	globfree(&roots);
	cgroups->jobs = _in_mb(jobs);
	cgroups->removed_shared_mb = MB(avail_sub(all.shared, jobs.shared));
}

/* A host's top cgroup has no limit, so one that has is a container's. */
static void _read_limit(const struct hierarchy *hierarchy, const char *top,
			struct cgroups *cgroups)
{
	uint64_t limit =
		_number(top,
			(hierarchy->version == 1) ? "memory.limit_in_bytes" :
						    "memory.max",
			NO_LIMIT);
	struct charge charge = { 0 };

	if ((limit < NO_LIMIT) && (MB(limit) < cgroups->limit_mb) &&
	    _add_charge(hierarchy, top, &charge)) {
		cgroups->limit_mb = MB(limit);
		cgroups->container = _in_mb(charge);
	}
}

static void _read_top(const struct hierarchy *hierarchy, const char *top,
		      const char *node_name, struct cgroups *cgroups)
{
	bool v1 = hierarchy->version == 1;
	char *named = xstrdup_printf(v1 ? "slurm_%s" : "*/%s_slurmstepd.scope",
				     node_name);

	if (!cgroups->version)
		_read_jobs(hierarchy, top, named, cgroups);
	if (!cgroups->version)
		_read_jobs(hierarchy, top, v1 ? "slurm" : "*/slurmstepd.scope",
			   cgroups);
	_read_limit(hierarchy, top, cgroups);
	xfree(named);
}

/*
 * In a container that sees the host's v2 tree, Slurm starts beside init. If
 * slurmd is init, it has moved to TOP/SLICE/slurmstepd.scope/slurmd since.
 */
static char *_beside_init(const char *mountpoint)
{
	char text[MAX_BYTES], *path, *last;
	int levels;

	(void) _read("/proc/1", "cgroup", text);
	if (!(path = strstr(text, "\n0::/")))
		return NULL;
	path = strchr(path, '/');
	*strchrnul(path, '\n') = '\0';
	levels = fnmatch("*slurmstepd.scope/slurmd", path, 0) ? 1 : 3;
	while (levels-- && (last = strrchr(path, '/')))
		*last = '\0';
	return *path ? xstrdup_printf("%s%s", mountpoint, path) : NULL;
}

struct cgroups cgroups_read(const char *mountpoint, const char *node_name,
			    uint64_t kernel_mb)
{
	const struct hierarchy v1 = { 1, avail_mul(kernel_mb, 1 << 20) };
	const struct hierarchy v2 = { .version = 2 };
	struct cgroups cgroups = { .limit_mb = UINT64_MAX };
	char *memory = xstrdup_printf("%s/memory", mountpoint);
	char *nested = _beside_init(mountpoint);

	_read_top(&v1, memory, node_name, &cgroups);
	if (nested)
		_read_top(&v2, nested, node_name, &cgroups);
	_read_top(&v2, mountpoint, node_name, &cgroups);
	xfree(nested);
	xfree(memory);
	return cgroups;
}
