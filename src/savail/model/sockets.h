/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a job that cares about sockets finds on a node. It cares if it names
 * sockets, takes them whole, or wants its CPUs beside its GPUs.
 */

#ifndef SAVAIL_MODEL_SOCKETS_H
#define SAVAIL_MODEL_SOCKETS_H

#include "model/fit_test.h"
#include "model/socket_room.h"

struct socket_fit {
	uint32_t sockets_needed;
	struct socket_wish wish;
	struct socket_room idle, now;
};

/* False if the job does not care. With preempt, as in node_usage_read(). */
bool sockets_judge(const struct fit_test *test, const node_info_t *node,
		   bool preempt, struct socket_fit *fit);

#endif
