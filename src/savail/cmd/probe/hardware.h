/* SPDX-License-Identifier: GPL-2.0-or-later */
/* This machine's processors and NUMA nodes. */

#ifndef SAVAIL_PROBE_HARDWARE_H
#define SAVAIL_PROBE_HARDWARE_H

#include "cmd/probe/report.h"

/* Needs node. Sets hardware and numa, for the whole machine in a job too. */
void probe_read_hardware(struct probe *probe);

#endif
