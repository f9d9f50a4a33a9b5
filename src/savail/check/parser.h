/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Running Slurm's own parser on a slurm.conf that may be another cluster's. */

#ifndef SAVAIL_CHECK_PARSER_H
#define SAVAIL_CHECK_PARSER_H

/*
 * Fill libslurm's slurm_conf and its arrays of nodes, node sets and partitions.
 * It loads no plugin and looks up no host. Slurm's complaints go to standard
 * error, and if it rejects the file, savail exits with STATUS_FAILED.
 *
 * What Slurm allows only under "cons_tres" is let through under cons_avail.
 */
void parser_read(const char *path);

#endif
