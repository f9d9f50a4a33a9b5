/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The CPUs that a job's wishes about sockets leave to it. */

#include <string.h>

#include "model/socket_room.h"
#include "unit.h"

/* Free cores and free GPUs. */
static const struct socket node[] = { { 2, 1 }, { 6, 0 }, { 0, 2 }, { 4, 2 } };

static const struct {
	struct socket_wish wish;
	struct socket_room room;
} rows[] = {
	{ { .cpus_per_core = 1 }, { 3, 12 } },
	{ { .cpus_per_core = 2, .cores_on_each = 4 }, { 2, 20 } },
	{ { .cpus_per_core = 1, .cores_on_each = 7 }, { 0, 0 } },
	{ { .cpus_per_core = 1, .most_cpus_on_each = 3 }, { 3, 8 } },
	{ { .cpus_per_core = 1, .beside_gpu = true }, { 2, 6 } },
	{ { .cpus_per_core = 1, .beside_gpu = true, .gpus = 1 }, { 2, 4 } },
	{ { .cpus_per_core = 1, .gpus = 1 }, { 3, 12 } },
};

START_TEST(only_the_sockets_that_suit_count)
{
	struct socket sockets[4];
	struct socket_room room;

	memcpy(sockets, node, sizeof(node));
	room = socket_room(&rows[_i].wish, sockets, 4);
	ck_assert_uint_eq(room.sockets, rows[_i].room.sockets);
	ck_assert_uint_eq(room.cpus, rows[_i].room.cpus);
}
END_TEST

void add_tests(TCase *tests)
{
	add_table(tests, only_the_sockets_that_suit_count, rows);
}
