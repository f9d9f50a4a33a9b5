/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What cgroup.conf says of memory. */

#ifndef SAVAIL_CHECK_CGROUP_CONF_H
#define SAVAIL_CHECK_CGROUP_CONF_H

#include "util/compat.h"

struct cgroup_limits {
	bool constrains_memory;
	char *unread; /* why that is not known, or NULL */
	char *rejection; /* what Slurm has against the file, or NULL */
};

/* The file beside the slurm.conf that was parsed. */
struct cgroup_limits cgroup_conf_from_file(void);

/* The controller's own copy, which it publishes with its configuration. */
struct cgroup_limits cgroup_conf_from_controller(const slurm_conf_t *conf);

#endif
