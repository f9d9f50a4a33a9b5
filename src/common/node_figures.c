/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A figure for each of a job's nodes, as in "2000,1000(x3)". */

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "node_figures.h"

char *node_figures_format(const uint64_t *figures, size_t count)
{
	char *text = NULL;
	size_t length;
	FILE *stream = open_memstream(&text, &length);

	if (!stream)
		return NULL;
	for (size_t i = 0, run; i < count; i += run) {
		for (run = 1; (i + run) < count; run++)
			if (figures[i + run] != figures[i])
				break;
		(void) fprintf(stream, "%s%" PRIu64, i ? "," : "", figures[i]);
		if (run > 1)
			(void) fprintf(stream, "(x%zu)", run);
	}
	if (!fclose(stream))
		return text;
	free(text);
	return NULL;
}

bool node_figures_next(struct node_figures *reader)
{
	char *rest;

	if (!reader->repeats_left) {
		if (!reader->text || !isdigit((unsigned char) *reader->text))
			return false;
		reader->figure = strtoull(reader->text, &rest, 10);
		reader->repeats_left = 1;
		if (!strncmp(rest, "(x", 2)) {
			reader->repeats_left = strtoull(rest + 2, &rest, 10);
			rest += (*rest == ')');
		}
		reader->text = rest + (*rest == ',');
	}
	if (!reader->repeats_left)
		return false;
	reader->repeats_left--;
	return true;
}
