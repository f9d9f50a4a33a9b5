/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A JSON array whose items are made as it is printed. */

#include "util/jsonlazy.h"

#include <printbuf.h>
#include <string.h>

#include "util/status.h"

static void _append(struct printbuf *buffer, const char *text)
{
	if (!text || (printbuf_memappend(buffer, text, (int) strlen(text)) < 0))
		die("out of memory");
}

/* One item to a line. */
static int _serialize(json_object *array, struct printbuf *buffer, int level,
		      int flags)
{
	const struct jsonlazy *source = json_object_get_userdata(array);

	(void) level;
	flags &= ~JSON_C_TO_STRING_PRETTY;
	for (size_t i = 0; i < source->count; i++) {
		json_object *item = jsonout_new();

		source->fill(item, i, source->arg);
		_append(buffer, i ? ",\n    " : "[\n    ");
		_append(buffer, json_object_to_json_string_ext(item, flags));
		json_object_put(item);
	}
	_append(buffer, source->count ? "\n  ]" : "[]");
	return 0;
}

void jsonlazy_array(json_object *root, const char *key, struct jsonlazy *source)
{
	json_object_set_serializer(jsonout_array(root, key), _serialize, source,
				   NULL);
}
