/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Output for programs: json-c, always as valid UTF-8, and with every control
 * character escaped. Running out of memory ends the program.
 *
 * The functions that add a value add it to an object under key, or to the end
 * of an array if key is NULL.
 */

#ifndef SAVAIL_JSONOUT_H
#define SAVAIL_JSONOUT_H

#include <json.h>
#include <stdbool.h>
#include <stdint.h>

/* An empty object, to be filled and given to jsonout_print(). */
json_object *jsonout_new(void);

/* Add an empty object or array, and return it. */
json_object *jsonout_object(json_object *parent, const char *key);
json_object *jsonout_array(json_object *parent, const char *key);

/* NULL text becomes null. */
void jsonout_string(json_object *parent, const char *key, const char *text);
void jsonout_bool(json_object *parent, const char *key, bool value);
void jsonout_null(json_object *parent, const char *key);

/* As jsonout_string(), and xfree() text. */
void jsonout_take(json_object *parent, const char *key, char *text);

/* Slurm's NO_VAL64 and INFINITE64 become null. */
void jsonout_number(json_object *parent, const char *key, uint64_t value);

/* An array too long to keep as a tree: jsonout_print() has each item filled. */
typedef void jsonout_fill_t(json_object *item, size_t index, const void *arg);
void jsonout_lazy_array(json_object *root, const char *key, size_t count,
			jsonout_fill_t *fill, const void *arg);

/* Print on standard output, and free. */
void jsonout_print(json_object *root);

#endif
