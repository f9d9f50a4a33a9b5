/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What slurmctld would make of a slurm.conf. */

#ifndef SAVAIL_CHECK_CONF_FILE_H
#define SAVAIL_CHECK_CONF_FILE_H

#include "util/compat.h"

/*
 * Fill slurm_conf from a file that may be another cluster's, loading no plugin
 * and looking up no host, or die. What Slurm allows only under "cons_tres" is
 * let through under cons_avail.
 */
void conf_file_parse(const char *path);

/* Put these around any call that has Slurm parse a file of that cluster. */
void conf_file_begin(const char *path);
void conf_file_end(void);

#endif
