/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's account of memory. */

#include "cmd/probe/meminfo.h"

#include <ctype.h>
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "avail_math.h"
#include "util/compat.h"
#include "util/exit_status.h"

#define KB_PER_MB 1024
#define MAX_KB (UINT64_C(1) << 50)
#define MAX_BYTES 65536 /* meminfo has about 1500, and arcstats 7000 */
#define ARCSTATS "spl/kstat/zfs/arcstats"

/* text has a newline before each line. A field that is not there is zero. */
static uint64_t _field_kb(const char *path, const char *text, const char *label,
			  bool required)
{
	char *start = xstrdup_printf("\n%s:", label), *unit;
	const char *line = strstr(text, start);
	uint64_t kb;

	xfree(start);
	if (!line && required)
		die("%s has no %s", path, label);
	if (!line)
		return 0;
	line = strchr(line, ':') + 1;
	kb = strtoull(line, &unit, 10);
	if ((unit == line) || (kb > MAX_KB) || xstrncmp(unit, " kB", 3))
		die("%s: %s is not a size in kB", path, label);
	return kb;
}

/* Fill text, which is zeroed, with a newline and then the file. */
static void _read(const char *path, char text[MAX_BYTES])
{
	FILE *file = fopen(path, "re");

	text[0] = '\n';
	if (!file ||
	    (!fread(text + 1, 1, MAX_BYTES - 2, file) && ferror(file)) ||
	    fclose(file))
		die("cannot read %s: %s", path, strerror(errno));
}

/* A line of arcstats has a name, the number of a type, and a value. */
static uint64_t _arc_mb(const char *path, const char *text, const char *name)
{
	char *start = xstrdup_printf("\n%s ", name), *value, *end;
	const char *line = strstr(text, start);
	uint64_t bytes;

	xfree(start);
	if (!line)
		die("%s has no %s", path, name);
	(void) strtoul(line + 1 + strlen(name), &value, 10);
	value += strspn(value, " \t");
	bytes = strtoull(value, &end, 10);
	if (!isdigit((unsigned char) *value) || !strchr("\r\n ", *end))
		die("%s: %s is not a number of bytes", path, name);
	return bytes >> 20;
}

/*
 * ZFS keeps its cache, the ARC, outside the page cache, so MemAvailable leaves
 * it out. The kernel still shrinks it, down to c_min, when a job needs memory.
 */
static void _add_zfs_cache(const char *meminfo_path, struct meminfo *memory)
{
	char *folder = xstrdup(meminfo_path);
	char *path = xstrdup_printf("%s/" ARCSTATS, dirname(folder));
	/* Some of the ARC can be in reclaimable slab, and so count already. */
	uint64_t uncounted_mb =
		avail_sub(memory->total_mb,
			  memory->available_mb + memory->shared_mb +
				  memory->huge_pages_mb + memory->process_mb);

	if (!access(path, F_OK)) {
		char text[MAX_BYTES] = "";

		_read(path, text);
		memory->zfs_cache_mb =
			avail_min(avail_sub(_arc_mb(path, text, "size"),
					    _arc_mb(path, text, "c_min")),
				  uncounted_mb);
	}
	xfree(path);
	xfree(folder);
}

static struct meminfo _read_meminfo(const char *path)
{
	char text[MAX_BYTES] = "";
	uint64_t total, unused, available, slab, kernel;

	_read(path, text);
	total = _field_kb(path, text, "MemTotal", true);
	unused = _field_kb(path, text, "MemFree", true);
	available = _field_kb(path, text, "MemAvailable", true);
	slab = _field_kb(path, text, "SUnreclaim", false);
	kernel = slab + _field_kb(path, text, "PageTables", false) +
		 _field_kb(path, text, "KernelStack", false);
	return (struct meminfo){
		.total_mb = total / KB_PER_MB,
		.free_mb = unused / KB_PER_MB,
		.available_mb = available / KB_PER_MB,
		.cache_mb = avail_sub(available, unused) / KB_PER_MB,
		.shared_mb = _field_kb(path, text, "Shmem", false) / KB_PER_MB,
		.huge_pages_mb =
			_field_kb(path, text, "Hugetlb", false) / KB_PER_MB,
		.process_mb =
			_field_kb(path, text, "AnonPages", false) / KB_PER_MB,
		.slab_mb = slab / KB_PER_MB,
		.kernel_mb = kernel / KB_PER_MB,
	};
}

struct meminfo meminfo_read(const char *path)
{
	struct meminfo memory = _read_meminfo(path);

	_add_zfs_cache(path, &memory);
	return memory;
}
