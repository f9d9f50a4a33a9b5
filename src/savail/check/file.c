/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The model of a slurm.conf: what slurmctld would make of the parsed lines. */

#include <stdlib.h>

#include "check/model.h"
#include "check/parser.h"
#include "util/hosts.h"
#include "util/status.h"
#include "util/words.h"

#define FEATURE_FUNCTION "feature{"

static void _join_feature(const struct model *model,
			  struct model_partition *partition,
			  const char *feature, size_t length)
{
	for (size_t i = 0; i < model->node_count; i++) {
		if (words_have_n(model->nodes[i].features, feature, length))
			partition->has_node[i] = true;
	}
}

/* A word such as feature{gpu}. The other functions need topology.conf. */
static void _join_function(const struct model *model,
			   struct model_partition *partition, const char *word)
{
	size_t prefix = strlen(FEATURE_FUNCTION);

	if (!xstrncmp(word, FEATURE_FUNCTION, prefix))
		_join_feature(model, partition, word + prefix,
			      strcspn(word + prefix, "}"));
	else
		complain("partition %s: not checked, because only slurmctld "
			 "knows them: the nodes of %s",
			 partition->name, word);
}

static const slurm_conf_nodeset_t *_find_nodeset(const char *name)
{
	slurm_conf_nodeset_t **sets = NULL;
	int count = slurm_conf_nodeset_array(&sets);

	for (int i = 0; i < count; i++) {
		if (!xstrcmp(sets[i]->name, name))
			return sets[i];
	}
	return NULL;
}

/* Join the nodes of a Nodes= value, and leave its other words in rest. */
static void _join_nodes(const struct model *model,
			struct model_partition *partition, const char *value,
			hostlist_ptr rest)
{
	hostlist_ptr words;
	char *word;

	if (value && !xstrcasecmp(value, "ALL")) {
		for (size_t i = 0; i < model->node_count; i++)
			partition->has_node[i] = true;
		return;
	}

	words = hosts_new(value);
	while ((word = slurm_hostlist_shift(words))) {
		if (COMPAT_HOSTLIST_FUNCTIONS && strchr(word, '{'))
			_join_function(model, partition, word);
		else if (!model_join(model, partition, word))
			slurm_hostlist_push_host(rest, word);
		free(word);
	}
	slurm_hostlist_destroy(words);
}

static void _add_partition(struct model *model, const char *path,
			   const slurm_conf_partition_t *line)
{
	struct model_partition *partition =
		model_add_partition(model, MODEL_PARTITION(line));
	hostlist_ptr rest = hosts_new(NULL), unknown = hosts_new(NULL);
	char *word;

	_join_nodes(model, partition, line->nodes, rest);
	while ((word = slurm_hostlist_shift(rest))) {
		const slurm_conf_nodeset_t *set = _find_nodeset(word);

		if (set && set->feature)
			_join_feature(model, partition, set->feature,
				      strlen(set->feature));
		if (set)
			_join_nodes(model, partition, set->nodes, unknown);
		else
			slurm_hostlist_push_host(unknown, word);
		free(word);
	}

	if (slurm_hostlist_count(unknown))
		die("slurmctld would reject %s: partition %s has nodes "
		    "without a NodeName line: %s",
		    path, line->name, hosts_fold(unknown));
	slurm_hostlist_destroy(rest);
	slurm_hostlist_destroy(unknown);
}

static void _reject_twins(const struct model *model, const char *path)
{
	for (size_t i = 1; i < model->node_count; i++) {
		if (!strcmp(model->nodes[i - 1].name, model->nodes[i].name))
			die("slurmctld would reject %s: node %s is defined "
			    "twice",
			    path, model->nodes[i].name);
	}
}

struct model *model_from_file(const char *path)
{
	slurm_conf_partition_t **lines = NULL;
	struct model *model;
	int count;

	parser_read(path);
	model = model_new(&slurm_conf);
	/* Releases differ in which of the two stands for "not set". */
	if (slurm_conf.max_node_cnt && (slurm_conf.max_node_cnt != NO_VAL))
		model->needs_cons_tres = "MaxNodeCount";

	model_add_configured_nodes(model);
	_reject_twins(model, path);

	count = slurm_conf_partition_array(&lines);
	for (int i = 0; i < count; i++)
		_add_partition(model, path, lines[i]);
	return model;
}
