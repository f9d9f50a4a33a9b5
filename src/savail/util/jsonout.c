/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Output for programs. */

#include "util/jsonout.h"

#include "util/compat.h"
#include "util/status.h"
#include "util/text.h"

static json_object *_checked(json_object *value)
{
	if (!value)
		die("out of memory");
	return value;
}

static json_object *_add(json_object *parent, const char *key,
			 json_object *value)
{
	char *valid_key = key ? text_valid_utf8(key) : NULL;

	if (key ? json_object_object_add(parent, valid_key, value) :
		  json_object_array_add(parent, value))
		die("out of memory");
	xfree(valid_key);
	return value;
}

json_object *jsonout_new(void)
{
	return _checked(json_object_new_object());
}

json_object *jsonout_object(json_object *parent, const char *key)
{
	return _add(parent, key, jsonout_new());
}

json_object *jsonout_array(json_object *parent, const char *key)
{
	return _add(parent, key, _checked(json_object_new_array()));
}

void jsonout_string(json_object *parent, const char *key, const char *text)
{
	char *valid = text ? text_valid_utf8(text) : NULL;

	_add(parent, key,
	     valid ? _checked(json_object_new_string(valid)) : NULL);
	xfree(valid);
}

void jsonout_bool(json_object *parent, const char *key, bool value)
{
	_add(parent, key, _checked(json_object_new_boolean(value)));
}

void jsonout_null(json_object *parent, const char *key)
{
	_add(parent, key, NULL);
}

void jsonout_number(json_object *parent, const char *key, uint64_t value)
{
	int64_t number = (value > INT64_MAX) ? INT64_MAX : (int64_t) value;

	if (value >= NO_VAL64)
		jsonout_null(parent, key);
	else
		_add(parent, key, _checked(json_object_new_int64(number)));
}

void jsonout_print(json_object *root)
{
	const char *text = json_object_to_json_string_ext(
		root, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
			      JSON_C_TO_STRING_NOSLASHESCAPE);

	if (!text)
		die("out of memory");
	/* json-c escapes the controls of ASCII only, and not DEL. */
	while (*text) {
		unsigned int code;
		size_t length = text_control_length(text, &code);

		if (length && (code >= 0x7f)) {
			printf("\\u%04x", code);
			text += length;
		} else {
			putchar_unlocked(*text++);
		}
	}
	text_newline();
	json_object_put(root);
}
