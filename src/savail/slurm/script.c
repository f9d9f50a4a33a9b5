/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The #SBATCH lines of a batch script. libslurm has no reader for them. */

#include "slurm/script.h"

#include <errno.h>

#include "util/exit_status.h"

#define BLANKS " \t\r\v\f"
#define MAX_SCRIPT_MB 512 /* the most that max_script_size may be */

static bool _starts(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

static char *_load(const char *path)
{
	FILE *file = fopen(path, "r");
	char *body = NULL;
	size_t size = 0, got;

	if (!file)
		die("cannot read %s: %s", path, strerror(errno));
	do {
		size_t more = size + BUFSIZ;

		xrealloc(body, size + more + 1);
		got = fread(body + size, 1, more, file);
		if (memchr(body + size, '\0', got))
			die("sbatch refuses %s: it has NUL bytes; save it as UTF-8 text",
			    path);
		if ((size += got) > ((size_t) MAX_SCRIPT_MB << 20))
			die("sbatch refuses %s: it is over %d MB", path,
			    MAX_SCRIPT_MB);
	} while (got);
	if (ferror(file))
		die("cannot read %s: %s", path, strerror(errno));
	(void) fclose(file);
	return body;
}

static void _require_script(const char *path, const char *body)
{
	if (_starts(body, "\xef\xbb\xbf"))
		die("sbatch refuses %s: it starts with a byte order mark; save it without",
		    path);
	if (!_starts(body, "#!"))
		die("sbatch refuses %s: its first line does not start with #!",
		    path);
	if (strstr(body, "\r\n"))
		die("sbatch refuses %s: it has DOS line ends; run dos2unix on it",
		    path);
	if (strchr(body, '\r') && !strchr(body, '\n'))
		die("%s has only CR for line ends, so sbatch sees one line; run mac2unix on it",
		    path);
}

static void _add_word(struct script *script, char *word)
{
	xrecalloc(script->words, script->word_count + 2, sizeof(word));
	script->words[script->word_count++] = word;
}

/* Quotes group, a backslash protects, and # starts a comment. */
static bool _split(struct script *script, const char *text)
{
	char *word = NULL, quote = '\0';

	for (; *text && (quote || (*text != '#')); text++) {
		if (!quote && strchr(BLANKS, *text)) {
			if (word)
				_add_word(script, word);
			word = NULL;
		} else if (*text == '\\') {
			if (text[1] &&
			    (quote || !strchr(BLANKS, text[1]) ||
			     (COMPAT_SCRIPT_ESCAPES_SPACE && (text[1] == ' '))))
				xstrcatchar(word, *++text);
		} else if (*text == quote) {
			quote = '\0';
		} else if (!quote && strchr("'\"", *text)) {
			quote = *text;
		} else {
			xstrcatchar(word, *text);
		}
	}
	if (word)
		_add_word(script, word);
	return !quote;
}

static const char *_after_marker(const char *line)
{
	if (_starts(line, "#SBATCH"))
		return line + strlen("#SBATCH");
	return _starts(line, "#SLURM") ? (line + strlen("#SLURM")) : NULL;
}

struct script script_read(const char *path)
{
	return script_parse(path, _load(path));
}

struct script script_parse(const char *path, char *body)
{
	struct script script = { .body = body };
	char *copy = xstrdup(script.body), *rest = copy, *line;
	bool in_header = true;

	_require_script(path, script.body);
	_add_word(&script, xstrdup(path));
	for (uint32_t number = 1; (line = strsep(&rest, "\n")); number++) {
		const char *text = line + strspn(line, BLANKS);
		const char *options = _after_marker(line);

		in_header &= (!*text || (*text == '#'));
		if (in_header && options) {
			if (!_split(&script, options))
				die("%s, line %u: a quote is not closed", path,
				    number);
		} else if (!strncasecmp(text, "#SBATCH", strlen("#SBATCH"))) {
			if (!script.ignored_line)
				script.ignored_line = number;
		} else if (_starts(line, "#PBS") || _starts(line, "#BSUB")) {
			if (!script.foreign_line)
				script.foreign_line = number;
		}
	}
	xfree(copy);
	return script;
}
