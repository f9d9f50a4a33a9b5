/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a user is certain to have typed on a job's command line. */

#include <string.h>

#include "typed_options.h"

/* The short options whose value is commonly the next word. */
#define WITH_VALUE "AaBCcDdeGJLMmNnopqtwx"

static bool _starts(const char *word, const char *prefix)
{
	return prefix && !strncmp(word, prefix, strlen(prefix));
}

static bool _is_long(const char *word, const char *name)
{
	return _starts(word, name) && (strcspn(word, "= ") == strlen(name));
}

static const char *_next_word(const char *word)
{
	word += strcspn(word, " ");
	return word + strspn(word, " ");
}

bool typed_command(const char *line, const char *name)
{
	size_t length = line ? strcspn(line, " ") : 0, wanted = strlen(name);

	return line && (length >= wanted) &&
	       _starts(line + length - wanted, name) &&
	       ((length == wanted) || (line[length - wanted - 1] == '/'));
}

bool typed_option(const char *line, const char *long_name,
		  const char *short_name)
{
	for (const char *word = _next_word(line ? line : "");
	     (*word == '-') && !_is_long(word, "--") && !_starts(word, "--wr");
	     word = _next_word(word)) {
		if (_is_long(word, long_name) || _starts(word, short_name))
			return true;
		if ((strcspn(word, " ") == 2) && strchr(WITH_VALUE, word[1]))
			word = _next_word(word);
	}
	return false;
}
