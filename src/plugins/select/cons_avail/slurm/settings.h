/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Our options in SchedulerParameters. */

#ifndef CONS_AVAIL_SETTINGS_H
#define CONS_AVAIL_SETTINGS_H

#include "avail_options.h"

extern struct avail_options settings;

/* Slurm's own token of that name. It stays set, as cons_tres may keep it. */
extern bool settings_pack_serial_at_end;

/* Read slurm_conf again, and log what is wrong if it has changed. */
extern void settings_read(void);

extern bool settings_count_losses(void);

extern bool settings_log_shortlists(void);

extern void settings_free(void);

#endif
