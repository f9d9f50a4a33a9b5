/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A configuration in Slurm's own records, from a file or from slurmctld. */

#ifndef SAVAIL_CHECK_MODEL_H
#define SAVAIL_CHECK_MODEL_H

#include "cmd/check/cgroup_conf.h"

/* From a file, only the fields that the rules read are set. */
struct model {
	const slurm_conf_t *conf;
	node_info_msg_t nodes; /* in slurmctld's order; a hole has no name */
	partition_info_msg_t partitions;
	/* A setting that Slurm allows only under "cons_tres", or NULL. */
	const char *needs_cons_tres;
	struct cgroup_limits cgroup; /* only under task/cgroup */
};

/* Each dies with a clear message if its source cannot be read. */
struct model model_from_file(const char *path);
struct model model_from_controller(void);

static inline bool model_has_task_cgroup(const struct model *model)
{
	return xstrstr(model->conf->task_plugin, "cgroup");
}

/* Whether the SelectType has this in its name, which is how Slurm asks. */
static inline bool model_selects(const struct model *model, const char *word)
{
	return xstrstr(model->conf->select_type, word);
}

#endif
