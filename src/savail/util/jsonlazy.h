/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A JSON array too long to keep as a tree: items are made as it is printed. */

#ifndef SAVAIL_JSONLAZY_H
#define SAVAIL_JSONLAZY_H

#include "util/jsonout.h"

struct jsonlazy {
	size_t count;
	void (*fill)(json_object *item, size_t index, const void *arg);
	const void *arg;
};

/* Add the array to the root. source must last until jsonout_print(). */
void jsonlazy_array(json_object *root, const char *key,
		    struct jsonlazy *source);

#endif
