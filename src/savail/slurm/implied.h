/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What sbatch's options imply for one another. */

#ifndef SAVAIL_IMPLIED_H
#define SAVAIL_IMPLIED_H

#include "util/compat.h"

#include "src/common/slurm_opt.h"

/*
 * Call this once all options are read. It exits with an error if they include
 * options that sbatch refuses together.
 */
void implied_settle(slurm_opt_t *opt);

#endif
