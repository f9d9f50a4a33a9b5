/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Output for people, safe for a terminal. */

#include "util/text.h"

#include <stdlib.h>
#include <unistd.h>

/* Not for the whole process: libslurm must go on reading its files as bytes. */
locale_t text_use_utf8(void)
{
	static locale_t utf8;

	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	return uselocale(utf8);
}

size_t text_decode(const char *text, wchar_t *code)
{
	locale_t before = text_use_utf8();
	size_t length =
		mbrtowc(code, text, strnlen(text, 4), &(mbstate_t){ 0 });

	uselocale(before);
	return ((length <= 4) && (*code <= 0x10ffff)) ? length : 0;
}

bool text_is_control(wchar_t code)
{
	return (code < 0x20) || ((code >= 0x7f) && (code <= 0x9f)) ||
	       ((code >= 0x2028) && (code <= 0x202e)) ||
	       ((code >= 0x2066) && (code <= 0x2069));
}

char *text_escape(char *original)
{
	const char *text = original;
	char *copy = xmalloc((strlen(text) * strlen("\\xNN")) + 1), *end = copy;

	while (*text) {
		wchar_t code;
		size_t length = text_decode(text, &code);

		if (length && !text_is_control(code)) {
			end = mempcpy(end, text, length);
			text += length;
		} else {
			/* The rest of a longer one then fails to decode. */
			end += sprintf(end, "\\x%02x", (unsigned char) *text++);
		}
	}
	xfree(original);
	return copy;
}

char *text_vformat(const char *format, va_list args)
{
	char *text;

	if (vasprintf(&text, format, args) < 0)
		fatal("out of memory");
	return text;
}

const char *text_colour(enum colour colour)
{
	static const char *const sequences[] = {
		[COLOUR_BOLD] = "\033[1m",    [COLOUR_DIM] = "\033[2m",
		[COLOUR_RED] = "\033[31m",    [COLOUR_GREEN] = "\033[32m",
		[COLOUR_YELLOW] = "\033[33m",
	};
	static int wanted = -1;

	if (wanted < 0) {
		const char *no_colour = getenv("NO_COLOR");

		wanted = isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
			 xstrcmp(getenv("TERM"), "dumb") != 0;
	}
	return wanted ? sequences[colour] : NULL;
}

void text_put(enum colour colour, char *text)
{
	const char *sequence = text_colour(colour);
	char *safe = text_escape(text);

	if (sequence)
		printf("%s%s\033[0m", sequence, safe);
	else
		printf("%s", safe);
	xfree(safe);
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

struct moment text_moment(time_t when)
{
	struct moment moment;

	slurm_make_time_str(&when, moment.text, sizeof(moment.text));
	return moment;
}
