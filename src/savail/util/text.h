/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Output for people. Job names, reasons and the like come from users, so all
 * that is printed here shows control characters (C0, C1, and those that
 * reorder or break a line) and invalid UTF-8 as \xNN.
 *
 * Write errors are reported once, by status_exit().
 */

#ifndef SAVAIL_TEXT_H
#define SAVAIL_TEXT_H

#include <stdarg.h>
#include <stdio.h>

enum colour {
	COLOUR_NONE,
	COLOUR_BOLD,
	COLOUR_DIM,
	COLOUR_RED,
	COLOUR_GREEN,
	COLOUR_YELLOW
};

/* Print a part of a line. A newline is escaped too: see text_line(). */
__attribute__((format(printf, 1, 2))) void text_print(const char *format, ...);

/* The same in colour, on a terminal and unless NO_COLOR is set. */
__attribute__((format(printf, 2, 3))) void text_paint(enum colour colour,
						      const char *format, ...);

/* Print, and end the line. */
__attribute__((format(printf, 1, 2))) void text_line(const char *format, ...);

void text_newline(void);

/* Indent by two, and break between words. ending follows the last of them. */
void text_paragraph(const char *text, const char *ending, size_t width);

void text_put(FILE *stream, const char *text);

/* As vasprintf(), with nothing escaped. free() the result. */
char *text_vformat(const char *format, va_list args);

/* A copy with U+FFFD for each byte that is not UTF-8. xfree() it. */
char *text_valid_utf8(const char *text);

/* The length of the control character that text starts with, or zero. */
size_t text_control_length(const char *text, unsigned int *code);

#endif
