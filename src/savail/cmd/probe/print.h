/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The output of savail probe. */

#ifndef SAVAIL_PROBE_PRINT_H
#define SAVAIL_PROBE_PRINT_H

#include "cmd/probe/report.h"

void probe_print_text(const struct probe *probe);
void probe_print_json(const struct probe *probe);

#endif
