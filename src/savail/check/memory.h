/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the rules about memory share: one partition's view of the settings. */

#ifndef SAVAIL_CHECK_MEMORY_H
#define SAVAIL_CHECK_MEMORY_H

#include "check/rules.h"

/* What RealMemory is if slurm.conf does not say. */
#define UNSET_MB 1

/* A DefMemPer* or MaxMemPer* setting. Zero mb stands for none. */
struct amount {
	uint64_t mb;
	bool per_cpu;
};

/* One partition, with what it inherits from the cluster. */
struct scope {
	const struct model *model;
	const struct model_partition *partition;
	struct amount by_default;
	struct amount limit;
};

static inline const char *amount_unit(struct amount amount)
{
	return amount.per_cpu ? "CPU" : "Node";
}

/* A node of the partition or NULL. One without RealMemory has its finding. */
static inline const struct model_node *scope_node(const struct scope *scope,
						  size_t index)
{
	const struct model_node *node = &scope->model->nodes[index];

	if (!scope->partition->has_node[index] || (node->real_mb <= UNSET_MB))
		return NULL;
	return node;
}

static inline uint32_t scope_cpus(const struct scope *scope,
				  const struct model_node *node)
{
	uint32_t most = scope->partition->max_cpus_per_node;

	return (most && (most < node->cpus)) ? most : node->cpus;
}

static inline uint64_t scope_mb_on_node(const struct scope *scope,
					struct amount amount,
					const struct model_node *node)
{
	return avail_mul(amount.mb,
			 amount.per_cpu ? scope_cpus(scope, node) : 1);
}

static inline bool scope_shares_nodes(const struct scope *scope)
{
	uint16_t shares = scope->partition->max_share & ~SHARED_FORCE;

	return shares > (model_selects(scope->model, "linear") ? 1 : 0);
}

void findings_on_defaults(struct findings *findings, const struct scope *scope);
void findings_on_limit(struct findings *findings, const struct scope *scope);

#endif
