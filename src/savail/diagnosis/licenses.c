/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The licenses that a job lacks, and the jobs that hold them. */

#include "diagnosis/licenses.h"

#include <stdlib.h>

#include "avail_math.h"
#include "diagnosis/job_names.h"
#include "slurm/controller.h"

/* How many a list such as "matlab:2,nastran", or NULL, has of one license. */
static uint32_t _count(const char *list, const char *name)
{
	uint64_t count = 0;

	while (list && *list) {
		size_t length = strcspn(list, ",;|:*=");
		bool counted = list[length] && strchr(":*=", list[length]);

		if ((length == strlen(name)) && !strncmp(list, name, length))
			count = avail_add(count,
					  counted ? strtoull(list + length + 1,
							     NULL, 10) :
						    1);
		list += strcspn(list, ",;|");
		list += (*list != '\0');
	}
	return avail_min(count, UINT32_MAX);
}

struct license_shortage licenses_lacking(const job_info_t *job)
{
	static license_info_msg_t *all;
	struct license_shortage first = { 0 };

	if (!job->licenses)
		return first;
	if (!all && slurm_load_licenses(0, &all, SHOW_ALL))
		controller_fail("load the licenses");

	for (uint32_t i = 0; all && (i < all->num_lic); i++) {
		const slurm_license_info_t *one = &all->lic_array[i];
		uint32_t needed = _count(job->licenses, one->name);

		if (needed > avail_sub(one->total, one->in_use)) {
			if (!first.name)
				first = (struct license_shortage){
					one->name, needed, one->total,
					one->in_use
				};
		} else if (needed && strchr(job->licenses, '|')) {
			return (struct license_shortage){ 0 }; /* any will do */
		}
	}
	return first;
}

char *licenses_describe(const struct license_shortage *lack,
			const job_info_msg_t *jobs)
{
	char *words = xstrdup_printf("it needs %u of license %s, and ",
				     lack->needed, lack->name);
	struct job_names holders = { 0 };

	if (lack->needed > lack->total) {
		xstrfmtcat(words, "the cluster has %u. Ask for fewer",
			   lack->total);
		return words;
	}
	for (uint32_t i = 0; i < jobs->record_count; i++) {
		const job_info_t *other = &jobs->job_array[i];

		if (job_has_started(other) &&
		    _count(other->licenses, lack->name))
			job_names_add(&holders, other);
	}
	xstrfmtcat(words, "%u of %u %s held by ", lack->in_use, lack->total,
		   (lack->in_use == 1) ? "is" : "are");
	if (holders.count)
		job_names_write(&words, &holders);
	else
		xstrcat(words, "jobs that you cannot see");
	return words;
}
