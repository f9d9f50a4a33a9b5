/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The settings of a cluster and one partition, as job_spec takes them. */

#ifndef SAVAIL_SITE_H
#define SAVAIL_SITE_H

#include "job_spec.h"
#include "util/compat.h"

/* The policy is left at its default. */
struct job_spec_site site_read(const slurm_conf_t *config,
			       const partition_info_t *partition);

/* Whether CliFilterPlugins has cli_filter/cons_avail, and whether any other. */
bool site_has_our_filter(const slurm_conf_t *config);
bool site_has_other_filters(const slurm_conf_t *config);

#endif
