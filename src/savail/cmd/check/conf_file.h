/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What slurmctld would make of a slurm.conf. Records last until the exit. */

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

/* The records of the slurm.conf that libslurm has read. Nodes are sorted. */
node_info_msg_t conf_file_nodes(void);
partition_info_msg_t conf_file_partitions(const node_info_msg_t *nodes);

/* As slurmctld sorts its table: n9 comes before n10. */
void conf_file_sort_nodes(node_info_msg_t *nodes);

#endif
