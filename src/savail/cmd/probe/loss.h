/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Measuring lost memory. */

#ifndef SAVAIL_PROBE_LOSS_H
#define SAVAIL_PROBE_LOSS_H

#include "cmd/probe/report.h"

/* Needs node and tolerance_mb. meminfo is the path of that file. */
void probe_measure_loss(struct probe *probe, const char *meminfo);

#endif
