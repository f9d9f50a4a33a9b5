/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's account of memory. */

#include "probe/meminfo.h"

#include <errno.h>
#include <stdlib.h>

#include "avail_math.h"
#include "util/compat.h"
#include "util/status.h"

#define KB_PER_MB 1024
#define MAX_KB (UINT64_C(1) << 50)
#define MAX_BYTES 65536 /* a kernel writes about 1500 */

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

struct meminfo meminfo_read(const char *path)
{
	char text[MAX_BYTES] = "\n";
	FILE *file = fopen(path, "re");
	uint64_t total, unused, available, slab, kernel;

	if (!file ||
	    (!fread(text + 1, 1, MAX_BYTES - 2, file) && ferror(file)) ||
	    fclose(file))
		die("cannot read %s: %s", path, strerror(errno));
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
