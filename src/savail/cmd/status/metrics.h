/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The survey in Prometheus's text format. */

#ifndef SAVAIL_STATUS_METRICS_H
#define SAVAIL_STATUS_METRICS_H

#include "cmd/status/survey.h"

void metrics_print(const struct survey *survey);

#endif
