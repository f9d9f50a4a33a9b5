/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table that `savail nodes` prints. */

#ifndef SAVAIL_NODES_TABLE_H
#define SAVAIL_NODES_TABLE_H

#include "model/node_rows.h"

/* Take the value of --output, or NULL for the default. Dies if it is bad. */
void nodes_choose_columns(const char *names);

/* Print a line for each set of like nodes. */
void nodes_print_table(const struct node_row *rows, size_t count);

#endif
