/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's lists of resources. */

#include "slurm/tres.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "avail_math.h"
#include "util/compat.h"

uint64_t tres_unit(char letter)
{
	char suffix[] = { letter, '\0' };
	uint64_t unit = suffix_mult(suffix);

	return (unit == NO_VAL64) ? 1 : unit;
}

uint64_t tres_unit_mb(char letter)
{
	return avail_max(tres_unit(letter) >> 20, 1);
}

uint64_t tres_count(const char *list, const char *name)
{
	size_t length = strlen(name);

	for (; list; list = strchr(list, ',')) {
		char *suffix;
		double value;

		list += (*list == ',');
		if (strncasecmp(list, name, length) != 0 ||
		    (list[length] != '='))
			continue;
		value = strtod(list + length + 1, &suffix);
		value *= (double) tres_unit_mb(*suffix);
		return (value < 0x1p64) ? (uint64_t) value : UINT64_MAX;
	}
	return 0;
}

/* A type may start with a digit too, as "1g.5gb" does. */
static bool _read_count(const char *word, size_t length, uint64_t *count)
{
	size_t digits = strspn(word, "0123456789");
	uint64_t scale = (digits < length) ? tres_unit(word[digits]) : 1;

	if (!digits || ((digits + (scale > 1)) != length))
		return false;
	*count = avail_mul(strtoull(word, NULL, 10), scale);
	return true;
}

static const char *_copy_word(const char *word, char copy[GRES_NAME_SIZE])
{
	size_t length = strcspn(word, ":=(,");
	size_t kept = avail_min(length, GRES_NAME_SIZE - 1);

	memcpy(copy, word, kept);
	copy[kept] = '\0';
	return word + length;
}

/* Read name[:type][:count][(remark)], and return the next item. */
static const char *_read_item(const char *text, struct gres *gres)
{
	gres->type[0] = '\0';
	gres->count = 1;
	text = _copy_word(text, gres->name);

	while ((*text == ':') || (*text == '=')) {
		size_t length = strcspn(++text, ":=(,");

		if (!_read_count(text, length, &gres->count) && !gres->type[0])
			_copy_word(text, gres->type);
		text += length;
		/* As in "gpu:(null):1(IDX:0)". */
		if (!length && (*text == '('))
			text += strcspn(text, ":,");
	}
	if (*text == '(')
		text += strcspn(text, ")");
	text += strcspn(text, ",");
	return text + (*text == ',');
}

bool tres_next_gres(const char **list, struct gres *gres)
{
	const size_t prefix = strlen("gres/");

	while (*list && **list) {
		bool generic = !strncmp(*list, "gres/", prefix) ||
			       !strncmp(*list, "gres:", prefix);

		*list = _read_item(*list + (generic ? prefix : 0), gres);
		if (generic)
			return true;
	}
	return false;
}

bool gres_is_gpu(const struct gres *gres)
{
	return !strcmp(gres->name, "gpu");
}

uint64_t tres_gpus(const char *list)
{
	uint64_t count = 0;
	struct gres gres;

	while (tres_next_gres(&list, &gres))
		if (gres_is_gpu(&gres))
			count = avail_add(count, gres.count);
	return count;
}

static bool _is_requested(const struct gres *gres, const struct gres *wanted)
{
	return !strcmp(gres->name, wanted->name) &&
	       (!wanted->type[0] || !strcmp(gres->type, wanted->type));
}

bool gres_is_in_tres(const struct gres *gres, const struct gres *tres)
{
	return !strcasecmp(gres->name, tres->name) &&
	       (!tres->type[0] || !strcasecmp(gres->type, tres->type));
}

static uint64_t _count(const char *list, const struct gres *wanted,
		       bool (*matches)(const struct gres *,
				       const struct gres *))
{
	uint64_t count = 0;
	struct gres gres;

	while (list && *list) {
		list = _read_item(list, &gres);
		if (matches(&gres, wanted))
			count = avail_add(count, gres.count);
	}
	return count;
}

uint64_t gres_count(const char *list, const struct gres *wanted)
{
	return _count(list, wanted, _is_requested);
}

uint64_t gres_count_tres(const char *list, const struct gres *tres)
{
	return _count(list, tres, gres_is_in_tres);
}
