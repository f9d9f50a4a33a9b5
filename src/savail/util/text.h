/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Output for people. Job names, reasons and the like come from users, so all
 * that is printed here shows control characters (C0, C1, and those that
 * reorder or break a line) and invalid UTF-8 as \xNN.
 *
 * Write errors are reported once, by exit_with().
 */

#ifndef SAVAIL_TEXT_H
#define SAVAIL_TEXT_H

#include <locale.h>
#include <wchar.h>

#include "util/compat.h"

enum colour {
	COLOUR_NONE,
	COLOUR_BOLD,
	COLOUR_DIM,
	COLOUR_RED,
	COLOUR_GREEN,
	COLOUR_YELLOW
};

/* Print a part of a line, and xfree() text. A newline is escaped too. */
void text_put(enum colour colour, char *text);
#define text_paint(colour, ...) text_put(colour, xstrdup_printf(__VA_ARGS__))
#define text_print(...) text_paint(COLOUR_NONE, __VA_ARGS__)
#define text_line(...) (text_print(__VA_ARGS__), text_newline())

void text_newline(void);

/* Indent by two, and break between words. ending follows the last of them. */
void text_paragraph(const char *text, const char *ending, size_t width);

/* What starts the colour on a terminal, unless NO_COLOR is set; else NULL. */
const char *text_colour(enum colour colour);

/* As vasprintf(), with nothing escaped. free() the result. */
char *text_vformat(const char *format, va_list args);

/* Replace an xmalloc()ed text by one that is safe for a terminal. */
char *text_escape(char *original);

/* The length of the character that text starts with; zero if not UTF-8. */
size_t text_decode(const char *text, wchar_t *code);
bool text_is_control(wchar_t code);

/* Have libc take text for UTF-8, until the result is given to uselocale(). */
locale_t text_use_utf8(void);

/* Such as "2026-01-31T09:30:00", or as SLURM_TIME_FORMAT says. */
struct moment {
	char text[64];
};

struct moment text_moment(time_t when);

#endif
