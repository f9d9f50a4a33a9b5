/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The words for what a job lacks on one node. */

#include "diagnosis/shortage.h"

#include "avail_math.h"
#include "util/compat.h"
#include "words.h"

char *shortage_words(const struct shortage *shortage)
{
	bool plural = (shortage->needed != 1) &&
		      words_have("CPU,GPU,socket", shortage->unit);
	uint64_t left = avail_sub(shortage->usable,
				  shortage->lasting ? 0 : shortage->allocated);
	char *words =
		xstrdup_printf("it needs %" PRIu64 " %s%s", shortage->needed,
			       shortage->unit, plural ? "s" : "");

	if (shortage->type && *shortage->type)
		xstrfmtcat(words, " of type %s", shortage->type);
	if (shortage->cores_on_each)
		xstrfmtcat(words, " with %u free core%s",
			   shortage->cores_on_each,
			   (shortage->cores_on_each > 1) ? "s" : "");
	xstrfmtcat(words, " on %s, which has %" PRIu64 "%s", shortage->node,
		   left, strcmp(shortage->unit, "MB") ? "" : " MB");
	if (shortage->lasting)
		xstrcat(words, " at most");
	else
		xstrcat(words,
			shortage->cores_on_each ? " now" : " unallocated");
	if (shortage->bound)
		xstrfmtcat(words, " %s", shortage->bound);
	if (shortage->lost_mb && !shortage->lasting)
		xstrfmtcat(words, " and has lost %" PRIu64 " MB",
			   shortage->lost_mb);
	return words;
}
