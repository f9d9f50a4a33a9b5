/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A probe's reading, as published in the node's Extra. */

#include "slurm/node_extra.h"

#include "util/compat.h"
#include "util/jsonout.h"
#include "util/status.h"

/* After json.h, which it needs. */
#include <json_visit.h>

#define KEY "savail"
#define FORMAT_VERSION 1

/* Even when strict, json-c takes 'keys', NaN and Infinity. */
static bool _has_extension(const char *text)
{
	bool quoted = false;

	for (; *text; text++) {
		if (*text == '"')
			quoted = !quoted;
		else if (quoted && (*text == '\\') && text[1])
			text++;
		else if (!quoted && strchr("'NI", *text))
			return true;
	}
	return false;
}

static bool _is_strict_json(const char *text)
{
	json_tokener *tokener = json_tokener_new();
	char *ascii = strdup(text);
	json_object *root;

	if (!tokener || !ascii)
		die("out of memory");
	/* When strict, json-c 0.18 takes such bytes for control characters. */
	for (char *byte = ascii; *byte; byte++)
		if (*byte & 0x80)
			*byte = '?';

	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	root = json_tokener_parse_ex(tokener, ascii, -1);
	json_tokener_free(tokener);
	free(ascii);
	return root && json_object_put(root) && !_has_extension(text);
}

/* NULL unless all of text is one JSON object. */
static json_object *_parse(const char *text)
{
	json_object *root =
		_is_strict_json(text) ? json_tokener_parse(text) : NULL;

	if (json_object_is_type(root, json_type_object))
		return root;
	json_object_put(root);
	return NULL;
}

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
	json_object *root = extra ? _parse(extra) : NULL;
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

/* json-c silently clamps an integer to 64 bits. */
static int _find_clamped(json_object *value, int flags, json_object *parent,
			 const char *key, size_t *index, void *found)
{
	(void) flags, (void) parent, (void) key, (void) index;

	if (json_object_is_type(value, json_type_int) &&
	    ((json_object_get_int64(value) == INT64_MAX) ||
	     (json_object_get_int64(value) == INT64_MIN)))
		*(bool *) found = true;
	return JSON_C_VISIT_RETURN_CONTINUE;
}

static const char *_obstacle(json_object *root)
{
	json_object *ours;
	bool clamped = false;

	if (!root)
		return "is not a JSON object";
	if (json_object_object_get_ex(root, KEY, &ours) &&
	    !_is_our_format(ours))
		return "has a \"" KEY "\" member in another format";
	json_c_visit(root, 0, _find_clamped, &clamped);
	return clamped ? "has an integer too large to keep" : NULL;
}

char *node_extra_merge(const char *extra, const struct node_extra *reading,
		       const char **obstacle)
{
	json_object *root = (extra && *extra) ? _parse(extra) : jsonout_new();
	char *merged = NULL;

	*obstacle = _obstacle(root);
	if (!*obstacle) {
		json_object *ours = jsonout_object(root, KEY);

		jsonout_number(ours, "version", FORMAT_VERSION);
		jsonout_number(ours, "time", reading->time);
		jsonout_number(ours, "mem_available_mb", reading->available_mb);
		jsonout_bool(ours, "estimated", reading->estimated);
		jsonout_bool(ours, "short", reading->is_short);
		merged = xstrdup(json_object_to_json_string_ext(
			root, JSON_C_TO_STRING_NOSLASHESCAPE));
		if (!merged)
			die("out of memory");
	}
	json_object_put(root);
	return merged;
}
