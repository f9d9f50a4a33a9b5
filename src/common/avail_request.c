/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job asks for, and the rule that it falls under. */

#include "avail_request.h"

enum avail_rule avail_rule(const struct avail_request *request)
{
	if (request->policy == AVAIL_POLICY_CONS_TRES)
		return AVAIL_RULE_CONS_TRES;
	/* DefMemPerCPU=0 gives a job nothing, where --mem=0 gives it all. */
	if (!request->mb)
		return (request->unit == AVAIL_PER_NODE) ? AVAIL_RULE_NODE :
							   AVAIL_RULE_CONS_TRES;
	if (!request->whole_node || (request->unit == AVAIL_PER_NODE))
		return AVAIL_RULE_CONS_TRES;
	if (request->unit == AVAIL_PER_GPU)
		return (request->site_default ||
			(request->policy == AVAIL_POLICY_CAPPED)) ?
			       AVAIL_RULE_ALL_GPUS :
			       AVAIL_RULE_GPUS;

	if (request->policy == AVAIL_POLICY_STRICT)
		return AVAIL_RULE_TASKS;
	if ((request->policy == AVAIL_POLICY_CAPPED) || request->site_default ||
	    !request->tasks_given || request->maybe_implied)
		return AVAIL_RULE_ALL_CPUS;
	return AVAIL_RULE_TASKS;
}

bool avail_defers_to_cons_tres(const struct avail_request *request)
{
	enum avail_rule rule = avail_rule(request);

	if (request->policy == AVAIL_POLICY_STRICT)
		return false;
	/* Only DefMemPerGPU can make cons_tres pass over a node for --mem=0. */
	if (rule == AVAIL_RULE_NODE)
		return request->replaced_mb_per_gpu;
	return (rule == AVAIL_RULE_ALL_CPUS) || (rule == AVAIL_RULE_ALL_GPUS);
}

uint64_t avail_cons_tres_hold(const struct avail_request *request,
			      const struct avail_share *share)
{
	if (request->unit == AVAIL_PER_CPU)
		return avail_mul(request->mb, share->cpus);
	if (request->unit == AVAIL_PER_GPU)
		return avail_mul(request->mb, request->whole_node ?
						      share->all_gpus :
						      share->gpus_used);
	return request->mb ? request->mb : share->usable_mb;
}

const char *avail_rule_text(enum avail_rule rule)
{
	static const char *const texts[] = {
		[AVAIL_RULE_CONS_TRES] = "as under cons_tres",
		[AVAIL_RULE_TASKS] = "for the CPUs of its tasks",
		[AVAIL_RULE_ALL_CPUS] = "for all CPUs, up to the usable memory",
		[AVAIL_RULE_GPUS] = "for the GPUs that it asked for",
		[AVAIL_RULE_ALL_GPUS] = "for all GPUs, up to the usable memory",
		[AVAIL_RULE_NODE] = "meaning the usable memory, within limits",
	};

	return texts[rule];
}

const char *avail_unit_name(enum avail_unit unit)
{
	static const char *const names[] = {
		[AVAIL_PER_NODE] = "node",
		[AVAIL_PER_CPU] = "CPU",
		[AVAIL_PER_GPU] = "GPU",
	};

	return names[unit];
}
