/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A column, or a JSON key, for each policy. */

#ifndef SAVAIL_PREVIEW_COLUMNS_H
#define SAVAIL_PREVIEW_COLUMNS_H

#include "cmd/preview/totals.h"
#include "util/jsonout.h"
#include "util/table.h"

/* In the order in which they are shown. */
extern const enum avail_policy columns_policies[AVAIL_POLICY_COUNT];

/* These columns, and then one for each policy. */
struct table columns_table(const struct table_column *columns, size_t count);

/* After an empty line. Destroys the table. */
void columns_print(struct table *table);

/* "now", and then each policy. */
void columns_put_holdings(struct table *table, const struct holdings *holdings);

/* The same, as now_mb and mb. */
void columns_add_holdings(json_object *item, const struct holdings *holdings);

#endif
