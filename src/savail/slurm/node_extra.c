/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A probe's reading, as published in the node's Extra. */

#include "slurm/node_extra.h"

#include "util/compat.h"
#include "util/jsonout.h"
#include "util/status.h"

#define KEY "savail"
#define FORMAT_VERSION 1

static bool _get_number(json_object *object, const char *key, uint64_t *number)
{
	json_object *value = json_object_object_get(object, key);

	*number = (uint64_t) json_object_get_int64(value);
	return json_object_is_type(value, json_type_int) &&
	       (*number < INT64_MAX);
}

static bool _get_bool(json_object *object, const char *key)
{
	return json_object_get_boolean(json_object_object_get(object, key));
}

static bool _is_our_format(json_object *object)
{
	uint64_t version;

	return _get_number(object, "version", &version) &&
	       (version == FORMAT_VERSION);
}

bool node_extra_read(const char *extra, struct node_extra *reading)
{
	json_object *root = extra ? json_tokener_parse(extra) : NULL;
	json_object *ours = json_object_object_get(root, KEY);
	bool found =
		_is_our_format(ours) &&
		_get_number(ours, "time", &reading->time) &&
		_get_number(ours, "mem_available_mb", &reading->available_mb);

	reading->estimated = found && _get_bool(ours, "estimated");
	reading->is_short = found && _get_bool(ours, "short");
	json_object_put(root);
	return found;
}

static const char *_text(json_object *root)
{
	const char *text = json_object_to_json_string_ext(
		root, JSON_C_TO_STRING_NOSLASHESCAPE);

	if (!text)
		die("out of memory");
	return text;
}

/* Skip white space and strings, which JSON can write in several ways. */
static const char *_next_literal(const char *text)
{
	bool quoted = false;

	for (; *text && (quoted || strchr("\" \t\r\n", *text)); text++) {
		if (*text == '"')
			quoted = !quoted;
		else if ((*text == '\\') && text[1])
			text++;
	}
	return text;
}

/* Not so with trailing text, a comment, a repeated key or a huge integer. */
static bool _is_written_back(const char *extra, json_object *root)
{
	const char *copy = _text(root);

	for (;; extra++, copy++) {
		extra = _next_literal(extra);
		copy = _next_literal(copy);
		if (!*extra || (*extra != *copy))
			return *extra == *copy;
		if (strchr("NI", *extra)) /* NaN and Infinity are not JSON */
			return false;
	}
}

char *node_extra_merge(const char *extra, const struct node_extra *reading,
		       const char **obstacle)
{
	const char *before = (extra && *extra) ? extra : "{}";
	json_object *root = json_tokener_parse(before), *ours;
	char *merged = NULL;

	if (!json_object_is_type(root, json_type_object) ||
	    !_is_written_back(before, root)) {
		*obstacle = "is not a JSON object that can be kept as it is";
	} else if (json_object_object_get_ex(root, KEY, &ours) &&
		   !_is_our_format(ours)) {
		*obstacle = "has a \"" KEY "\" member in another format";
	} else {
		ours = jsonout_object(root, KEY);
		jsonout_number(ours, "version", FORMAT_VERSION);
		jsonout_number(ours, "time", reading->time);
		jsonout_number(ours, "mem_available_mb", reading->available_mb);
		jsonout_bool(ours, "estimated", reading->estimated);
		jsonout_bool(ours, "short", reading->is_short);
		merged = xstrdup(_text(root));
	}
	json_object_put(root);
	return merged;
}
