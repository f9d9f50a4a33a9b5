/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The node and the figures that best show what a job lacks. */

#include "fit/shortage.h"

#include "avail_math.h"

const struct figures *shortage_figures(const struct node_fit *fit,
				       enum cause cause)
{
	if ((cause == CAUSE_MEMORY_ALLOCATED) ||
	    (cause == CAUSE_MEMORY_TOO_SMALL))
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
