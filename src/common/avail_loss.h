/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Lost memory: the reading that savail probe publishes in a node's Extra, and
 * how much smaller it makes the node.
 *
 *   {"savail":{"version":1,"time":1798200000,"mem_available_mb":20000,
 *              "short":true,"lost_mb":44337}}
 */

#ifndef AVAIL_LOSS_H
#define AVAIL_LOSS_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define AVAIL_READING_KEY "savail"
#define AVAIL_READING_VERSION 1

/* A longer Extra is not parsed: the controller does that under its locks. */
#define AVAIL_EXTRA_MAX_BYTES 16384

/* How long a loss counts, from the time of its reading. */
#define AVAIL_LOSS_MAX_AGE_SECONDS 900

/* How far the node's clock may be ahead of the reader's. */
#define AVAIL_LOSS_MAX_SKEW_SECONDS 60

struct avail_reading {
	uint64_t time; /* seconds since the epoch */
	uint64_t available_mb;
	uint64_t lost_mb;
	bool has_lost; /* false if the probe did not measure lost_mb */
	bool is_short; /* the node lacked usable memory */
};

/*
 * Whether extra, which may be NULL or any text, holds a reading in this
 * format. If not, *reading is zeroed, which stands for no loss.
 */
bool avail_reading_parse(const char *extra, struct avail_reading *reading);

/* Whether the reading is neither too old nor from a clock that is ahead. */
bool avail_reading_is_current(const struct avail_reading *reading, time_t now);

/* The loss that counts now, up to usable_mb. In any doubt it is 0. */
uint64_t avail_loss_mb(const struct avail_reading *reading, uint64_t usable_mb,
		       time_t now);

#endif
