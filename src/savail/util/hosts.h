/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Host ranges such as n[1-4,7], through Slurm's host lists. */

#ifndef SAVAIL_HOSTS_H
#define SAVAIL_HOSTS_H

#include "util/compat.h"

/*
 * A list of the hosts in ranges, or an empty one for NULL. Dies if Slurm
 * cannot read it. Add to it with slurm_hostlist_push_host().
 */
hostlist_ptr hosts_new(const char *ranges);

/* Sort and fold the list, and destroy it. xfree() the result. */
char *hosts_fold(hostlist_ptr hosts);

/* How many different hosts ranges names. */
uint32_t hosts_count(const char *ranges);

/* The hosts of both, folded. Either may be NULL. xfree() the result. */
char *hosts_join(const char *ranges, const char *more);

#endif
