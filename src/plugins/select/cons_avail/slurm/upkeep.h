/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A thread for the work that no call from Slurm gives us the chance to do.
 *
 * It exists only once it has been started, which takes a partition with
 * MaxMemPerNode. Every second it asks whether work is due, under read locks.
 */

#ifndef CONS_AVAIL_UPKEEP_H
#define CONS_AVAIL_UPKEEP_H

#include <stdbool.h>

typedef struct {
	bool (*is_due)(void); /* it may read the configuration and partitions */
	void (*run)(void); /* it may write jobs and partitions */
} upkeep_t;

/* Start the thread, unless it is running. */
extern void upkeep_start(const upkeep_t *work);

/* Have the work run as soon as Slurm drops its locks, due or not. */
extern void upkeep_request(void);

/* The caller holds none of Slurm's locks. */
extern void upkeep_stop(void);

#endif
