/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a micro upgrade of Slurm has left in need of a rebuild. */

#ifndef SAVAIL_STALE_H
#define SAVAIL_STALE_H

#include "util/compat.h"

/*
 * A clause such as "savail was built for Slurm 24.11.3, not 24.11.4", or NULL
 * if this machine's libraries are of savail's own release. A stale savail must
 * not hand them the records of sbatch's parser or of an accounting query.
 */
const char *stale_savail(void);

/*
 * Why the controller's cons_avail only forwards to cons_tres, such as "built
 * for Slurm 24.11.3, not 24.11.4". NULL if it works, or is not the SelectType.
 */
const char *stale_plugin(const slurm_conf_t *config);

/* The Slurm whose parser and rules savail has, such as "22.05". */
const char *savail_series(void);

#endif
