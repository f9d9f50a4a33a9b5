/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether the controller enforces the plugin's rules, and how that is known. */

#ifndef SAVAIL_STATUS_MODE_H
#define SAVAIL_STATUS_MODE_H

#include "slurm/cluster_state.h"

enum mode {
	MODE_ENFORCING,
	MODE_OBSERVING,
	MODE_STALE, /* it is loaded, but only forwards to cons_tres */
	MODE_OFF,
	MODE_COUNT
};

struct mode_finding {
	enum mode mode;
	bool proved;
	const char
		*evidence; /* a clause on the proof, or on why there is none */
};

/* Also sets the cluster's options to those that are really in force. */
struct mode_finding mode_find(struct cluster_state *cluster);

const char *mode_name(enum mode mode);

#endif
