/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The verdict on a submission in words. */

#ifndef SAVAIL_REQUEST_SENTENCE_H
#define SAVAIL_REQUEST_SENTENCE_H

#include "cmd/fit/verdict.h"

/* Also sets the cause that it names. xfree() the result. */
char *verdict_sentence(const struct verdict *verdict, enum cause *cause);

#endif
