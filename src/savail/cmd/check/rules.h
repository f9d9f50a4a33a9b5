/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The rules of "savail check". Each adds what it finds wrong with the model. */

#ifndef SAVAIL_CHECK_RULES_H
#define SAVAIL_CHECK_RULES_H

#include "cmd/check/model.h"
#include "util/findings.h"

void check_plugin(struct findings *findings, const struct model *model);
void check_memory(struct findings *findings, const struct model *model);
void check_live_memory(struct findings *findings, const struct model *model);
void check_enforcement(struct findings *findings, const struct model *model);
void check_sharing(struct findings *findings, const struct model *model);
void check_upgrade(struct findings *findings, const struct model *model);

/* This one asks the controller for its jobs. */
void check_held_jobs(struct findings *findings);

#endif
