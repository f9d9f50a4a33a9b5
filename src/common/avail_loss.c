/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Lost memory: reading a node's Extra, and the loss that follows from it.
 *
 * Do not call json_object_get() or json_object_iter_next() here. Jansson, which
 * auth/jwt brings into slurmctld, has functions of those names.
 */

#include <json.h>
#include <string.h>

#include "avail_loss.h"
#include "avail_math.h"

/* json-c turns a larger number into INT64_MAX. */
static bool _get_number(json_object *object, const char *key, uint64_t *number)
{
	json_object *value = json_object_object_get(object, key);

	if (!json_object_is_type(value, json_type_int))
		return false;
	*number = (uint64_t) json_object_get_int64(value);
	return *number < INT64_MAX;
}

static bool _is_true(json_object *object, const char *key)
{
	json_object *value = json_object_object_get(object, key);

	return json_object_is_type(value, json_type_boolean) &&
	       json_object_get_boolean(value);
}

static bool _read(json_object *ours, struct avail_reading *reading)
{
	uint64_t version;

	reading->is_short = _is_true(ours, "short");
	reading->has_lost = json_object_object_get_ex(ours, "lost_mb", NULL);
	return _get_number(ours, "version", &version) &&
	       (version == AVAIL_READING_VERSION) &&
	       _get_number(ours, "time", &reading->time) &&
	       _get_number(ours, "mem_available_mb", &reading->available_mb) &&
	       (!reading->has_lost ||
		_get_number(ours, "lost_mb", &reading->lost_mb));
}

/* NULL unless the text is one JSON value, with nothing after it. */
static json_object *_parse(const char *text, size_t length)
{
	json_tokener *tokener = json_tokener_new();
	json_object *root;

	if (!tokener)
		return NULL;
	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	root = json_tokener_parse_ex(tokener, text, (int) length + 1);
	json_tokener_free(tokener);
	return root;
}

bool avail_reading_parse(const char *extra, struct avail_reading *reading)
{
	size_t length = extra ? strnlen(extra, AVAIL_EXTRA_MAX_BYTES + 1) : 0;
	struct avail_reading read = { 0 };
	json_object *root;
	bool found;

	*reading = read;
	if (!length || (length > AVAIL_EXTRA_MAX_BYTES))
		return false;

	root = _parse(extra, length);
	found = _read(json_object_object_get(root, AVAIL_READING_KEY), &read);
	json_object_put(root);
	if (found)
		*reading = read;
	return found;
}

bool avail_reading_is_current(const struct avail_reading *reading, time_t now)
{
	return (avail_sub(reading->time, now) <= AVAIL_LOSS_MAX_SKEW_SECONDS) &&
	       (avail_sub(now, reading->time) < AVAIL_LOSS_MAX_AGE_SECONDS);
}

uint64_t avail_loss_mb(const struct avail_reading *reading, uint64_t usable_mb,
		       time_t now)
{
	if (!avail_reading_is_current(reading, now))
		return 0;
	/*
	 * A loss above the usable memory was measured under another
	 * configuration.
	 */
	return (reading->lost_mb <= usable_mb) ? reading->lost_mb : 0;
}
