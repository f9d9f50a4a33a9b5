/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Output for programs. */

#include "util/jsonout.h"

#include <printbuf.h>

#include "util/compat.h"
#include "util/text.h"

struct lazy_array {
	size_t count;
	jsonout_fill_t *fill;
	const void *arg;
};

static json_object *_checked(json_object *value)
{
	if (!value)
		fatal("out of memory");
	return value;
}

static json_object *_add(json_object *parent, const char *key,
			 json_object *value)
{
	if (key ? json_object_object_add(parent, key, value) :
		  json_object_array_add(parent, value))
		fatal("out of memory");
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
	_add(parent, key, text ? _checked(json_object_new_string(text)) : NULL);
}

void jsonout_take(json_object *parent, const char *key, char *text)
{
	jsonout_string(parent, key, text);
	xfree(text);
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

static void _append(struct printbuf *buffer, const char *text)
{
	if (!text || (printbuf_memappend(buffer, text, (int) strlen(text)) < 0))
		fatal("out of memory");
}

/* One item to a line. */
static int _serialize(json_object *array, struct printbuf *buffer, int level,
		      int flags)
{
	const struct lazy_array *lazy = json_object_get_userdata(array);

	(void) level;
	flags &= ~JSON_C_TO_STRING_PRETTY;
	for (size_t i = 0; i < lazy->count; i++) {
		json_object *item = jsonout_new();

		lazy->fill(item, i, lazy->arg);
		_append(buffer, i ? ",\n    " : "[\n    ");
		_append(buffer, json_object_to_json_string_ext(item, flags));
		json_object_put(item);
	}
	_append(buffer, lazy->count ? "\n  ]" : "[]");
	return 0;
}

static void _free_lazy(json_object *array, void *lazy)
{
	(void) array;
	xfree(lazy);
}

void jsonout_lazy_array(json_object *root, const char *key, size_t count,
			jsonout_fill_t *fill, const void *arg)
{
	struct lazy_array *lazy = xmalloc(sizeof(*lazy));

	*lazy = (struct lazy_array){ count, fill, arg };
	json_object_set_serializer(jsonout_array(root, key), _serialize, lazy,
				   _free_lazy);
}

void jsonout_print(json_object *root)
{
	const char *text = json_object_to_json_string_ext(
		root, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
			      JSON_C_TO_STRING_NOSLASHESCAPE);

	if (!text)
		fatal("out of memory");
	/* json-c passes on every byte from DEL upwards as it is. */
	while (*text) {
		wchar_t code;
		size_t length = 1;

		if ((unsigned char) *text < 0x7f)
			putchar_unlocked(*text);
		else if (!(length = text_decode(text, &code)))
			printf("\uFFFD");
		else if (text_is_control(code))
			printf("\\u%04x", (unsigned int) code);
		else
			printf("%.*s", (int) length, text);
		text += length ? length : 1;
	}
	text_newline();
	json_object_put(root);
}
