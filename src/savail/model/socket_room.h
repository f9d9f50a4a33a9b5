/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The CPUs of a node that a job's wishes about sockets leave to it. */

#ifndef SAVAIL_MODEL_SOCKET_ROOM_H
#define SAVAIL_MODEL_SOCKET_ROOM_H

#include <stdbool.h>
#include <stdint.h>

struct socket {
	uint32_t free_cores;
	uint64_t free_gpus; /* of those that are bound to this socket */
};

/* Zero stands for no wish. */
struct socket_wish {
	uint32_t cores_on_each; /* free cores that a socket must have */
	uint32_t cpus_per_core;
	uint64_t most_cpus_on_each; /* by --ntasks-per-socket */
	bool beside_gpu; /* only a socket with a free GPU will do */
	uint64_t gpus; /* on the node; each opens at most one socket */
};

struct socket_room {
	uint32_t sockets; /* that suit the job */
	uint64_t cpus; /* on as many of those as it may use */
};

/* Sorts the sockets. */
struct socket_room socket_room(const struct socket_wish *wish,
			       struct socket *sockets, uint32_t count);

#endif
