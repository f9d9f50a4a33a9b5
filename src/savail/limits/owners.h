/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of limits_check(). Each adds the limits that it finds exceeded. */

#ifndef SAVAIL_LIMITS_OWNERS_H
#define SAVAIL_LIMITS_OWNERS_H

#include "limits/limits.h"

static inline void limits_add(struct limits *limits, const struct limit *limit)
{
	xrecalloc(limits->exceeded, limits->count + 1, sizeof(*limit));
	limits->exceeded[limits->count++] = *limit;
}

/* partition.c: heeds the flags of accounting.qos, if that is loaded. */
void limits_check_partition(struct limits *limits);

/* accounting.c: needs accounting.info. */
void limits_check_accounting(struct limits *limits);

#endif
