/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Output for people, safe for a terminal. */

#include "util/text.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/compat.h"

#define REPLACEMENT "\xef\xbf\xbd"

/* The length of the character that text starts with; zero if not UTF-8. */
static size_t _decode(const char *text, unsigned int *code)
{
	static const unsigned int least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *) text;
	size_t length;

	*code = bytes[0];
	if (*code < 0x80)
		return 1;
	if ((*code < 0xc0) || (*code > 0xf4))
		return 0;

	length = 2 + (*code >= 0xe0) + (*code >= 0xf0);
	*code &= 0x7fU >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = (*code << 6) | (bytes[i] & 0x3f);
	}
	if ((*code < least[length]) || (*code > 0x10ffff) ||
	    ((*code >= 0xd800) && (*code <= 0xdfff)))
		return 0;
	return length;
}

static bool _is_control(unsigned int code)
{
	return (code < 0x20) || ((code >= 0x7f) && (code <= 0x9f)) ||
	       ((code >= 0x2028) && (code <= 0x202e)) ||
	       ((code >= 0x2066) && (code <= 0x2069));
}

size_t text_control_length(const char *text, unsigned int *code)
{
	size_t length = _decode(text, code);

	return _is_control(*code) ? length : 0;
}

char *text_valid_utf8(const char *text)
{
	char *copy = xmalloc((strlen(text) * strlen(REPLACEMENT)) + 1);
	char *end = copy;

	while (*text) {
		unsigned int code;
		size_t length = _decode(text, &code);

		end = length ? mempcpy(end, text, length) :
			       stpcpy(end, REPLACEMENT);
		text += length ? length : 1;
	}
	return copy;
}

void text_put(FILE *stream, const char *text)
{
	while (*text) {
		unsigned int code;
		size_t length = _decode(text, &code);

		if (length && !_is_control(code)) {
			(void) fwrite(text, 1, length, stream);
			text += length;
		} else {
			/* The rest of a longer one then fails to decode. */
			(void) fprintf(stream, "\\x%02x",
				       (unsigned char) *text++);
		}
	}
}

char *text_vformat(const char *format, va_list args)
{
	char *text;

	if (vasprintf(&text, format, args) < 0)
		fatal("out of memory");
	return text;
}

static void _vprint(const char *format, va_list args)
{
	char *text = text_vformat(format, args);

	text_put(stdout, text);
	free(text);
}

static bool _use_colour(void)
{
	static int answer = -1;

	if (answer < 0) {
		const char *no_colour = getenv("NO_COLOR");

		answer = isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
			 xstrcmp(getenv("TERM"), "dumb") != 0;
	}
	return answer;
}

void text_print(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	_vprint(format, args);
	va_end(args);
}

void text_paint(enum colour colour, const char *format, ...)
{
	static const int codes[] = {
		[COLOUR_BOLD] = 1,   [COLOUR_DIM] = 2,	   [COLOUR_RED] = 31,
		[COLOUR_GREEN] = 32, [COLOUR_YELLOW] = 33,
	};
	bool paint = (colour != COLOUR_NONE) && _use_colour();
	va_list args;

	if (paint)
		printf("\033[%dm", codes[colour]);
	va_start(args, format);
	_vprint(format, args);
	va_end(args);
	if (paint)
		printf("\033[0m");
}

void text_line(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	_vprint(format, args);
	va_end(args);
	text_newline();
}

void text_newline(void)
{
	putchar('\n');
}

void text_paragraph(const char *text, const char *ending, size_t width)
{
	while (strlen(text) > width) {
		const char *space = memrchr(text, ' ', width + 1);

		if (!space && !(space = strchr(text, ' ')))
			break;
		text_line("  %.*s", (int) (space - text), text);
		text = space + 1;
	}
	text_line("  %s%s", text, ending);
}
