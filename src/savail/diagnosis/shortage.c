/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The node and the figures that best show what a job lacks. */

#include "diagnosis/shortage.h"

#include "avail_math.h"

const struct figures *shortage_figures(const struct node_fit *fit,
				       enum cause cause)
{
	if ((cause == CAUSE_MEMORY_ALLOCATED) ||
	    (cause == CAUSE_MEMORY_TOO_SMALL) || (cause == CAUSE_MEMORY_LOST))
		return &fit->memory;
	if ((cause == CAUSE_CPUS_ALLOCATED) || (cause == CAUSE_CPUS_TOO_FEW))
		return &fit->cpus;
	return &fit->gres;
}

uint64_t shortage_left(const struct figures *figures, bool lasting)
{
	return avail_sub(figures->usable, lasting ? 0 : figures->allocated);
}

const struct node_fit *shortage_nearest(const struct partition_fit *part_fit,
					bool lasting)
{
	enum cause cause = part_fit->cause;
	const struct node_fit *nearest = NULL;

	for (uint32_t i = 0; i < part_fit->count; i++) {
		const struct node_fit *fit = &part_fit->nodes[i];

		if ((cause_first(fit->causes) == cause) &&
		    (!nearest ||
		     (shortage_left(shortage_figures(fit, cause), lasting) >
		      shortage_left(shortage_figures(nearest, cause),
				    lasting))))
			nearest = fit;
	}
	return nearest;
}

void shortage_add_loss(char **words, const struct node_fit *fit,
		       enum cause cause)
{
	if ((cause == CAUSE_MEMORY_ALLOCATED) && fit && fit->lost_mb)
		xstrfmtcat(*words, " and has lost %" PRIu64 " MB",
			   fit->lost_mb);
}

char *shortage_describe_loss(const struct partition_fit *part_fit)
{
	const struct node_fit *fit = shortage_nearest(part_fit, true);
	uint64_t lost_mb = 0;

	if (fit && fit->memory.usable)
		return xstrdup_printf("it needs %" PRIu64
				      " MB on %s, which has lost %" PRIu64
				      " MB and has %" PRIu64 " MB left",
				      fit->memory.needed, fit->node->name,
				      fit->lost_mb, fit->memory.usable);
	if (fit)
		return xstrdup_printf("%s has lost all of its memory",
				      fit->node->name);
	for (uint32_t i = 0; i < part_fit->count; i++)
		if (!(part_fit->nodes[i].causes & CAUSES_LASTING))
			lost_mb =
				avail_add(lost_mb, part_fit->nodes[i].lost_mb);
	return xstrdup_printf("its nodes have lost %" PRIu64
			      " MB, and have too little left between them",
			      lost_mb);
}
