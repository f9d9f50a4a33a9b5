/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's account of memory. */

#include "probe/meminfo.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "avail_math.h"
#include "util/status.h"

#define KB_PER_MB 1024
#define MAX_LINES 1000 /* a kernel writes about 60 */
#define MAX_KB (UINT64_C(1) << 50)

enum field {
	TOTAL,
	FREE,
	AVAILABLE,
	BUFFERS,
	CACHED,
	SHMEM,
	SLAB,
	HUGETLB,
	FIELD_COUNT
};

static const char *const labels[FIELD_COUNT] = {
	[TOTAL] = "MemTotal",	      [FREE] = "MemFree",
	[AVAILABLE] = "MemAvailable", [BUFFERS] = "Buffers",
	[CACHED] = "Cached",	      [SHMEM] = "Shmem",
	[SLAB] = "SReclaimable",      [HUGETLB] = "Hugetlb",
};

struct fields {
	uint64_t kb[FIELD_COUNT];
	bool found[FIELD_COUNT];
};

static void _read_line(const char *path, char *line, struct fields *fields)
{
	const char *label = strsep(&line, ":");

	for (int i = 0; line && (i < FIELD_COUNT); i++) {
		if (strcmp(label, labels[i]) != 0)
			continue;
		line += strspn(line, " \t");
		fields->found[i] = isdigit((unsigned char) *line);
		fields->kb[i] = strtoull(line, &line, 10);
		if (!fields->found[i] || (fields->kb[i] > MAX_KB) ||
		    (strncmp(line, " kB", 3) != 0))
			die("%s: %s is not a size in kB", path, label);
	}
}

static struct fields _read_fields(const char *path)
{
	struct fields fields = { 0 };
	FILE *file = fopen(path, "re");
	char line[256];

	if (!file)
		die("cannot read %s: %s", path, strerror(errno));
	for (int i = 0; (i < MAX_LINES) && fgets(line, sizeof(line), file); i++)
		_read_line(path, line, &fields);
	if (ferror(file) || fclose(file))
		die("cannot read %s: %s", path, strerror(errno));

	for (int i = TOTAL; i <= FREE; i++) {
		if (!fields.found[i])
			die("%s has no %s", path, labels[i]);
	}
	return fields;
}

/* Cached includes tmpfs, which the kernel cannot drop. */
static uint64_t _estimate_available(const uint64_t *kb)
{
	return avail_min(kb[TOTAL], kb[FREE] + kb[BUFFERS] + kb[SLAB] +
					    avail_sub(kb[CACHED], kb[SHMEM]));
}

struct meminfo meminfo_read(const char *path)
{
	struct fields fields = _read_fields(path);
	uint64_t *kb = fields.kb;

	if (!fields.found[AVAILABLE])
		kb[AVAILABLE] = _estimate_available(kb);
	return (struct meminfo){
		.total_mb = kb[TOTAL] / KB_PER_MB,
		.free_mb = kb[FREE] / KB_PER_MB,
		.available_mb = kb[AVAILABLE] / KB_PER_MB,
		.estimated = !fields.found[AVAILABLE],
		.cache_mb = avail_sub(kb[AVAILABLE], kb[FREE]) / KB_PER_MB,
		.shared_mb = kb[SHMEM] / KB_PER_MB,
		.huge_pages_mb = kb[HUGETLB] / KB_PER_MB,
	};
}
