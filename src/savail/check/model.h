/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What "savail check" knows of a configuration, from a file or a controller.
 * Values keep Slurm's encodings. A model and its strings last until the exit.
 */

#ifndef SAVAIL_CHECK_MODEL_H
#define SAVAIL_CHECK_MODEL_H

#include "avail_math.h"
#include "util/compat.h"

struct model_node {
	const char *name;
	const char *features;
	uint64_t real_mb;
	uint64_t spec_mb;
	uint32_t cpus; /* that jobs can have */
	uint32_t rank; /* its place in slurmctld's table; ties go by name */
};

struct model_partition {
	const char *name;
	bool *has_node; /* one flag for each node of the model */
	uint64_t default_memory; /* zero for the cluster's, as is the next */
	uint64_t max_memory;
	uint32_t max_cpus_per_node;
	uint16_t cr_type;
	uint16_t max_share;
	uint16_t preempt_mode;
};

struct model {
	const char *select_type;
	const char *scheduler_parameters;
	const char *preempt_type;
	/* A setting that Slurm allows only under "cons_tres", or NULL. */
	const char *needs_cons_tres;
	uint64_t default_memory;
	uint64_t max_memory;
	uint16_t cr_type;
	uint16_t preempt_mode;

	struct model_node *nodes;
	size_t node_count;
	struct model_partition *partitions;
	size_t partition_count;
};

/* The two sources. Each dies with a clear message if it cannot be read. */
struct model *model_from_file(const char *path);
struct model *model_from_controller(void);

static inline uint64_t model_usable_mb(const struct model_node *node)
{
	return avail_sub(node->real_mb, node->spec_mb);
}

/* Whether the SelectType has this in its name, which is how Slurm asks. */
static inline bool model_selects(const struct model *model, const char *word)
{
	return model->select_type && strstr(model->select_type, word);
}

/*
 * For the sources, in this order: the cluster's settings, the nodes, a sort,
 * and the partitions.
 */
struct model *model_new(const slurm_conf_t *conf);
void model_add_node(struct model *model, const struct model_node *node);
void model_sort_nodes(struct model *model);
struct model_partition *model_add_partition(struct model *model,
					    struct model_partition partition);

/* From either of Slurm's partition records, whose fields are named alike. */
#define MODEL_PARTITION(record)                                   \
	((struct model_partition){                                \
		.name = (record)->name,                           \
		.default_memory = (record)->def_mem_per_cpu,      \
		.max_memory = (record)->max_mem_per_cpu,          \
		.max_cpus_per_node = (record)->max_cpus_per_node, \
		.cr_type = (record)->cr_type,                     \
		.max_share = (record)->max_share,                 \
		.preempt_mode = (record)->preempt_mode,           \
	})

/*
 * Add the nodes of the slurm.conf that libslurm has read, less those that the
 * sorted model has already.
 */
void model_add_configured_nodes(struct model *model);

/* Put a node in a partition. False if there is no such node. */
bool model_join(const struct model *model, struct model_partition *partition,
		const char *name);

#endif
