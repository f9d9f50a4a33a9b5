/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The verdict on a job that may have several components. */

#ifndef SAVAIL_FIT_COMPONENTS_H
#define SAVAIL_FIT_COMPONENTS_H

#include "cmd/fit/verdict.h"

/*
 * Of a heterogeneous job, this is the verdict on the component that fares
 * worst, with what all of them would hold. Of any other, it is verdict_reach().
 */
struct verdict components_verdict(const struct submission *submission);

#endif
