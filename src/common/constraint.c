/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's --constraint, which Slurm reads from left to right. */

#include "constraint.h"

#include <stdlib.h>
#include <string.h>

#include "words.h"

#define MAX_DEPTH 8

/* One level of brackets or parentheses. */
struct level {
	char closer;
	char joiner; /* before the next term */
	bool value;
};

struct reader {
	const char *next;
	const char *features;
	struct level levels[MAX_DEPTH];
	int depth;
	struct constraint result;
};

static bool _add_part(struct constraint *result, bool met, uint32_t nodes)
{
	uint32_t bit;

	if (result->part_count == CONSTRAINT_MAX_PARTS)
		return false;
	bit = UINT32_C(1) << result->part_count;
	result->nodes_for[result->part_count++] = nodes;
	result->parts_met |= met ? bit : 0;
	result->alternatives |= nodes ? 0 : bit;
	return true;
}

/* Read the count, if any, after a term, and join the term to its level. */
static bool _end_term(struct reader *reader, bool met)
{
	struct level *level = &reader->levels[reader->depth];
	char *end;

	if (*reader->next == '*') {
		uint32_t nodes = strtoul(reader->next + 1, &end, 10);

		reader->next = end;
		if (!nodes || (level->joiner == '|') || (*end == '|') ||
		    !_add_part(&reader->result, met, nodes))
			return false;
		met = true; /* the job's other nodes need not have it */
	} else if (level->closer == ']') {
		if ((level->joiner != '|') && (*reader->next != '|') &&
		    (*reader->next != ']'))
			return false;
		if (!_add_part(&reader->result, met, 0))
			return false;
	}
	level->value = (level->joiner == '|') ? (level->value || met) :
						(level->value && met);
	return true;
}

/* A feature, with the brackets that open before it and close after it. */
static bool _read_term(struct reader *reader)
{
	size_t length;
	bool met;

	while ((*reader->next == '(') || (*reader->next == '[')) {
		if (++reader->depth == MAX_DEPTH)
			return false;
		reader->levels[reader->depth] =
			(struct level){ (*reader->next++ == '(') ? ')' : ']',
					'&', true };
	}

	if (!(length = strcspn(reader->next, "&,|*()[]!")))
		return false;
	met = words_have_n(reader->features, reader->next, length);
	reader->next += length;

	while (_end_term(reader, met)) {
		if (!reader->depth ||
		    (*reader->next != reader->levels[reader->depth].closer))
			return true;
		reader->next++;
		met = reader->levels[reader->depth--].value;
	}
	return false;
}

struct constraint constraint_test(const char *expression, const char *features)
{
	struct reader reader = { .next = expression,
				 .features = features,
				 .levels = { { '\0', '&', true } } };

	if (!expression || !*expression)
		return (struct constraint){ .understood = true,
					    .allowed = true };

	while (_read_term(&reader)) {
		if (!*reader.next && !reader.depth) {
			reader.result.understood = true;
			reader.result.allowed = reader.levels[0].value;
			return reader.result;
		}
		if (!*reader.next || !strchr("&,|", *reader.next))
			break;
		reader.levels[reader.depth].joiner = *reader.next++;
	}
	return (struct constraint){ .allowed = true };
}
