/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The report on a pending job. */

#ifndef SAVAIL_WHY_PENDING_H
#define SAVAIL_WHY_PENDING_H

#include "cmd/why/answer.h"

void why_report_pending(const struct answer *answer, bool json);

#endif
