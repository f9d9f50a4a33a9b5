/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The CPUs of a node that a job's wishes about sockets leave to it. */

#include "model/socket_room.h"

#include <stdlib.h>

#include "avail_math.h"

static int _freest_first(const void *x, const void *y)
{
	const struct socket *a = x, *b = y;

	return (a->free_cores < b->free_cores) -
	       (a->free_cores > b->free_cores);
}

struct socket_room socket_room(const struct socket_wish *wish,
			       struct socket *sockets, uint32_t count)
{
	struct socket_room room = { 0 };

	qsort(sockets, count, sizeof(*sockets), _freest_first);
	for (uint32_t i = 0; i < count; i++) {
		uint64_t cpus =
			avail_mul(sockets[i].free_cores, wish->cpus_per_core);

		if (!cpus || (sockets[i].free_cores < wish->cores_on_each) ||
		    (wish->beside_gpu && !sockets[i].free_gpus))
			continue;
		room.sockets++;
		if (!wish->beside_gpu || !wish->gpus ||
		    (room.sockets <= wish->gpus))
			room.cpus +=
				avail_limited(cpus, wish->most_cpus_on_each);
	}
	return room;
}
