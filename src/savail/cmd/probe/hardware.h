/* SPDX-License-Identifier: GPL-2.0-or-later */
/* This machine's processors and NUMA nodes. */

#ifndef SAVAIL_PROBE_HARDWARE_H
#define SAVAIL_PROBE_HARDWARE_H

#include "cmd/probe/report.h"

/* Set hardware and numa for the whole machine, even inside a job's cpuset. */
void probe_read_hardware(struct probe *probe);

#endif
