/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Our options in SchedulerParameters. */

#ifndef CONS_AVAIL_SETTINGS_H
#define CONS_AVAIL_SETTINGS_H

#include "avail_options.h"

extern struct avail_options settings;

/* Read slurm_conf again, and log what is wrong if it has changed. */
extern void settings_read(void);

extern void settings_free(void);

#endif
