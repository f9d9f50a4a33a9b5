/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A probe's reading, as published in the node's Extra. */

#include "slurm/node_extra.h"

#include "avail_loss.h"
#include "avail_math.h"
#include "util/compat.h"
#include "util/exit_status.h"
#include "util/jsonout.h"

#define KEY AVAIL_READING_KEY
#define LOST_KEY "savail_lost_mb"
#define USABLE_KEY "savail_usable_mb"

/* Under half, so that any interval below the maximum age renews in time. */
#define RENEW_SECONDS (AVAIL_LOSS_MAX_AGE_SECONDS * 2 / 5)

/* A healthy node renews its reading so often, to show that its probe lives. */
#define TURN_SECONDS (NODE_EXTRA_OLD_SECONDS / 4)
#define SCATTER UINT32_C(2654435761) /* 2^32 by the golden ratio */

/* A loss has changed once it has moved by this share of the node. */
#define CHANGE_PERCENT 1

static bool _get_number(json_object *object, const char *key, uint64_t *number)
{
	json_object *value = json_object_object_get(object, key);

	*number = (uint64_t) json_object_get_int64(value);
	return json_object_is_type(value, json_type_int) &&
	       (*number < INT64_MAX);
}

static const char *_text(json_object *root)
{
	const char *text = json_object_to_json_string_ext(
		root, JSON_C_TO_STRING_NOSLASHESCAPE);

	if (!text)
		die("out of memory");
	return text;
}

static bool _is_our_format(json_object *object)
{
	uint64_t version;

	return _get_number(object, "version", &version) &&
	       (version == AVAIL_READING_VERSION);
}

bool node_extra_read(const char *extra, struct node_extra *reading)
{
	struct avail_reading parsed;
	bool found = avail_reading_parse(extra, &parsed);

	*reading = (struct node_extra){
		.time = parsed.time,
		.available_mb = parsed.available_mb,
		.is_short = parsed.is_short,
		.has_loss = parsed.has_lost,
		.lost_mb = parsed.lost_mb,
	};
	return found;
}

/* Not so after a change of RealMemory. */
static bool _top_level_agrees(json_object *root, const struct node_extra *old,
			      uint64_t size_mb)
{
	uint64_t lost_mb, usable_mb;

	return _get_number(root, LOST_KEY, &lost_mb) &&
	       _get_number(root, USABLE_KEY, &usable_mb) &&
	       (lost_mb == old->lost_mb) && (old->is_short == (lost_mb > 0)) &&
	       (usable_mb + lost_mb == size_mb);
}

/* By our members alone, or a long Extra would be written at every probe. */
static bool _read_published(const char *extra, uint64_t size_mb,
			    struct node_extra *old)
{
	json_object *root = extra ? json_tokener_parse(extra) : NULL;
	char *ours = xstrdup_printf("{\"" KEY "\":%s}",
				    _text(json_object_object_get(root, KEY)));
	bool found = node_extra_read(ours, old) &&
		     _top_level_agrees(root, old, size_mb);

	xfree(ours);
	json_object_put(root);
	return found;
}

/*
 * Which of the day's turns the moment is in. Each node's turns start at a time
 * of its own, by its name, so that the nodes do not all write at once.
 */
static uint64_t _turn(const char *name, uint64_t moment)
{
	uint32_t hash = 0;

	for (; *name; name++)
		hash = (hash + (unsigned char) *name) * SCATTER;
	return (moment + (hash % TURN_SECONDS)) / TURN_SECONDS;
}

bool node_extra_is_current(const node_info_t *node,
			   const struct node_extra *reading)
{
	uint64_t size_mb = avail_add(reading->usable_mb, reading->lost_mb);
	uint64_t age, moved_mb;
	struct node_extra old;

	if (!_read_published(node->extra, size_mb, &old) ||
	    (old.time > reading->time))
		return false;
	if (!old.lost_mb)
		return !reading->lost_mb && (_turn(node->name, old.time) ==
					     _turn(node->name, reading->time));

	age = reading->time - old.time;
	if (!reading->has_loss) /* the old figure is the best that there is */
		return age < AVAIL_LOSS_MAX_AGE_SECONDS;
	moved_mb = avail_max(old.lost_mb, reading->lost_mb) -
		   avail_min(old.lost_mb, reading->lost_mb);
	return reading->lost_mb && (age < RENEW_SECONDS) &&
	       (moved_mb <= avail_mul(size_mb, CHANGE_PERCENT) / 100);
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

/* json-c ends a key at the first of them. */
static size_t _count_nuls(const char *text)
{
	size_t count = 0;

	for (; (text = strstr(text, "\\u0000")); text++)
		count++;
	return count;
}

/* Not so with trailing text, a comment, a repeated key or a huge integer. */
static bool _is_written_back(const char *extra, json_object *root)
{
	const char *copy = _text(root);

	if (_count_nuls(extra) != _count_nuls(copy))
		return false;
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
		jsonout_number(ours, "version", AVAIL_READING_VERSION);
		jsonout_number(ours, "time", reading->time);
		jsonout_number(ours, "mem_available_mb", reading->available_mb);
		jsonout_bool(ours, "short", reading->is_short);
		if (reading->has_loss)
			jsonout_number(ours, "lost_mb", reading->lost_mb);
		/* Always there, or a constraint would rule the node out. */
		jsonout_number(root, LOST_KEY, reading->lost_mb);
		jsonout_number(root, USABLE_KEY, reading->usable_mb);
		merged = xstrdup(_text(root));
	}
	json_object_put(root);
	return merged;
}

const char *node_extra_obstacle(const char *extra)
{
	struct node_extra reading;
	const char *obstacle = NULL;
	char *merged;

	if (!extra || node_extra_read(extra, &reading))
		return NULL;
	merged = node_extra_merge(extra, &reading, &obstacle);
	if (merged && (strlen(merged) > AVAIL_EXTRA_MAX_BYTES))
		obstacle = "is too long";
	xfree(merged);
	return obstacle;
}

bool node_extra_is_overdue(const node_info_t *node, bool expected, time_t now)
{
	struct node_extra reading;

	/* slurmctld runs no health check on a node that does not answer. */
	if (!node->slurmd_start_time || IS_NODE_NO_RESPOND(node) ||
	    IS_NODE_POWERED_DOWN(node) || IS_NODE_FUTURE(node))
		return false;
	if (node_extra_read(node->extra, &reading))
		return avail_sub(now, reading.time) > NODE_EXTRA_OLD_SECONDS;
	return expected && (avail_sub(now, node->slurmd_start_time) >
			    NODE_EXTRA_OLD_SECONDS);
}
