/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Files in tmpfs that belong to a running job, but not to its cgroup. */

#ifndef SAVAIL_JOB_FILES_H
#define SAVAIL_JOB_FILES_H

#include <stdint.h>

/* Their size. Asks the controller once for each user who has files there. */
uint64_t job_files_mb(const char *node_name);

#endif
