/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The settings of a cluster and one partition, as job_spec takes them. */

#include "slurm/site.h"

#include "words.h"

static int _read_gpu_default(void *x, void *level)
{
	const job_defaults_t *entry = x;

	job_spec_set_gpu_default(level, entry->type, entry->value);
	return 0;
}

struct job_spec_site site_read(const slurm_conf_t *config,
			       const partition_info_t *partition)
{
	struct job_spec_site site = {
		.release = SLURM_VERSION_NUMBER,
		.cluster = { .def_mem_per_cpu = config->def_mem_per_cpu,
			     .max_mem_per_cpu = config->max_mem_per_cpu,
			     .cr_type = config->select_type_param },
		.partition = { .def_mem_per_cpu = partition->def_mem_per_cpu,
			       .max_mem_per_cpu = partition->max_mem_per_cpu,
			       .cr_type = partition->cr_type },
	};

	if (config->job_defaults_list)
		list_for_each(config->job_defaults_list, _read_gpu_default,
			      &site.cluster);
	if (partition->job_defaults_list)
		list_for_each(partition->job_defaults_list, _read_gpu_default,
			      &site.partition);
	return site;
}

bool site_has_our_filter(const slurm_conf_t *config)
{
	return words_have(config->cli_filter_plugins, "cons_avail") ||
	       words_have(config->cli_filter_plugins, "cli_filter/cons_avail");
}

bool site_has_other_filters(const slurm_conf_t *config)
{
	return config->cli_filter_plugins &&
	       (!site_has_our_filter(config) ||
		strchr(config->cli_filter_plugins, ','));
}
