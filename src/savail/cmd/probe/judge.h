/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is wrong with the node's configuration. */

#ifndef SAVAIL_PROBE_JUDGE_H
#define SAVAIL_PROBE_JUDGE_H

#include "cmd/probe/report.h"

/* Set node_line and findings from the measurements. */
void probe_judge(struct probe *probe);

#endif
