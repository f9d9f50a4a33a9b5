/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A column, or a JSON key, for each policy. */

#include "cmd/preview/columns.h"

#include <stdlib.h>

const enum avail_policy columns_policies[AVAIL_POLICY_COUNT] = {
	AVAIL_POLICY_CONS_TRES, AVAIL_POLICY_REQUESTED, AVAIL_POLICY_STRICT,
	AVAIL_POLICY_CAPPED
};

static const enum colour colours[CHANGE_COUNT] = {
	[CHANGE_LESS] = COLOUR_GREEN,
	[CHANGE_SAME] = COLOUR_NONE,
	[CHANGE_MORE] = COLOUR_YELLOW,
	[CHANGE_NO_FIT] = COLOUR_RED,
};

struct table columns_table(const struct table_column *columns, size_t count)
{
	struct table table = { 0 };

	table_add_columns(&table, columns, count);
	for (size_t i = 0; i < AVAIL_POLICY_COUNT; i++) {
		struct table_column column = {
			avail_policy_name(columns_policies[i]), SCOLS_FL_RIGHT
		};

		table_add_columns(&table, &column, 1);
	}
	return table;
}

void columns_print(struct table *table)
{
	char *text = table_render(table);

	printf("\n%s\n", text);
	free(text);
}

static char *_mb_text(uint64_t mb)
{
	return (mb == HOLDINGS_NO_FIT) ? xstrdup("no fit") :
					 xstrdup_printf("%" PRIu64, mb);
}

void columns_put_holdings(struct table *table, const struct holdings *holdings)
{
	table_put(table, COLOUR_NONE, _mb_text(holdings->now_mb));
	for (size_t i = 0; i < AVAIL_POLICY_COUNT; i++) {
		enum avail_policy policy = columns_policies[i];

		table_put(table, colours[totals_change(holdings, policy)],
			  _mb_text(holdings->mb[policy]));
	}
}

void columns_add_holdings(json_object *item, const struct holdings *holdings)
{
	json_object *under;

	jsonout_number(item, "now_mb", holdings->now_mb);
	under = jsonout_object(item, "mb");
	for (size_t i = 0; i < AVAIL_POLICY_COUNT; i++)
		jsonout_number(under, avail_policy_name(columns_policies[i]),
			       holdings->mb[columns_policies[i]]);
}
