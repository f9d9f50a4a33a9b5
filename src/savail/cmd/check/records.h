/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Node and partition records from a parsed slurm.conf, left to the exit. */

#ifndef SAVAIL_CHECK_RECORDS_H
#define SAVAIL_CHECK_RECORDS_H

#include "util/compat.h"

/* The records of the slurm.conf that libslurm has read. Nodes are sorted. */
node_info_msg_t records_nodes(void);
partition_info_msg_t records_partitions(const node_info_msg_t *nodes);

/* As slurmctld sorts its table: n9 comes before n10. */
void records_sort_nodes(node_info_msg_t *nodes);

#endif
