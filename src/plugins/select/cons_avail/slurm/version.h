/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The version that we show to Slurm's loader.
 *
 * The loader refuses a plugin of any other micro release, and slurmctld and the
 * commands then die. The entry points stay the same within a series, though the
 * records do not. So there we take on the running Slurm's version, and are
 * stale: we may only forward, and read no record, not even slurm_conf.
 */

#ifndef CONS_AVAIL_VERSION_H
#define CONS_AVAIL_VERSION_H

#include "slurm/compat.h"

extern bool version_is_stale(void);

/* Such as "built for Slurm 24.11.3, not 24.11.4". xfree() the result. */
extern char *version_describe(void);

#endif
