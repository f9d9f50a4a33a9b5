/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's comma-separated lists of names. */

#ifndef WORDS_H
#define WORDS_H

#include <stdbool.h>
#include <string.h>

/* Whether the list, which may be NULL, has the first length bytes of word. */
static inline bool words_have_n(const char *list, const char *word,
				size_t length)
{
	while (list && *list) {
		size_t own = strcspn(list, ",");

		if ((own == length) && !strncmp(list, word, length))
			return true;
		list += own + (list[own] == ',');
	}
	return false;
}

/* Either may be NULL. */
static inline bool words_have(const char *list, const char *word)
{
	return word && words_have_n(list, word, strlen(word));
}

#endif
