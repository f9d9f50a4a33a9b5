/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Saving jobs so that plain cons_tres can read them.
 *
 * Up to 24.11 Slurm saves the select plugin's id with each job and step.
 * Without a plugin of that id slurmctld does not start, and advises -i, which
 * discards the jobs. Our data is cons_tres's, so the state can name that plugin
 * instead.
 *
 * Messages keep our id, as slurmd may have loaded no other select plugin. So
 * does plugin_id itself, so that state that names it still opens at any time.
 */

#ifndef CONS_AVAIL_SAVED_STATE_H
#define CONS_AVAIL_SAVED_STATE_H

#include "slurm/compat.h"

/* If the buffer is the job state, and ends with our id, replace that. */
extern void saved_state_name_cons_tres(buf_t *buffer);

#endif
