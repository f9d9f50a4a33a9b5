/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job waits for, and the start of every report. */

#ifndef SAVAIL_WHY_ANSWER_H
#define SAVAIL_WHY_ANSWER_H

#include "diagnosis/diagnosis.h"
#include "util/exit_status.h"
#include "util/jsonout.h"
#include "util/text.h"

/* What a pending job waits for. */
struct answer {
	enum cause cause;
	char *words; /* the sentence, less "Job ID " */
	struct diagnosis found;
};

#define SAY(answer, kind, ...)     \
	((answer)->cause = (kind), \
	 (answer)->words = xstrdup_printf(__VA_ARGS__))

/* why_json() returns the root. */
void why_headline(const job_info_t *job, const char *words);
json_object *why_json(const struct cluster_state *cluster,
		      const job_info_t *job, const partition_info_t *partition,
		      const char *cause, const char *words);

#endif
