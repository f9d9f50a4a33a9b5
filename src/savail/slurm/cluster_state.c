/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cluster at one moment. */

#include "slurm/cluster_state.h"

#include "slurm/controller.h"

struct survey survey_take(void)
{
	struct survey survey = { .config = controller_config(),
				 .in_force = REGIME_CONS_TRES };
	struct avail_options options =
		avail_options_parse(survey.config->sched_params, NULL, NULL);

	if (xstrstr(survey.config->select_type, "avail")) {
		survey.observing = options.observe;
		if (!options.observe)
			survey.in_force = (enum regime) options.policy;
	}
	survey.partitions = controller_partitions();
	survey.jobs = controller_jobs(SHOW_DETAIL | SHOW_LOCAL);
	survey.nodes = controller_nodes();
	return survey;
}

const node_info_t *survey_node(const struct survey *survey, uint32_t index)
{
	if ((index >= survey->nodes->record_count) ||
	    !survey->nodes->node_array[index].name)
		return NULL;
	return &survey->nodes->node_array[index];
}

uint32_t survey_hidden_nodes(const struct survey *survey,
			     const partition_info_t *partition)
{
	uint32_t hidden = 0;

	for_each_index(index, partition->node_inx)
		hidden += !survey_node(survey, index);
	return hidden;
}

const partition_info_t *survey_next_partition(const struct survey *survey,
					      const char **names)
{
	while (*names && **names) {
		const char *name = *names;
		size_t length = strcspn(name, ",");

		*names += length + (name[length] == ',');
		for (uint32_t i = 0; i < survey->partitions->record_count;
		     i++) {
			const partition_info_t *partition =
				&survey->partitions->partition_array[i];

			if (!xstrncmp(partition->name, name, length) &&
			    !partition->name[length])
				return partition;
		}
	}
	return NULL;
}

const char *regime_name(enum regime regime)
{
	if (regime == REGIME_CONS_TRES)
		return "cons_tres";
	return avail_policy_name((enum avail_policy) regime);
}

char *survey_describe_rules(const struct survey *survey)
{
	if (survey->observing)
		return xstrdup("cons_tres, as cons_avail_observe is set");
	if (survey->in_force == REGIME_CONS_TRES)
		return xstrdup(survey->config->select_type);
	return xstrdup_printf("cons_avail_memory=%s",
			      regime_name(survey->in_force));
}
