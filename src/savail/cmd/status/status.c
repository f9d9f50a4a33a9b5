/* SPDX-License-Identifier: GPL-2.0-or-later */
/* savail status: whether the plugin is working. */

#include "cmd/status/metrics.h"
#include "diagnosis/job_names.h"
#include "util/command.h"
#include "util/hosts.h"
#include "util/jsonout.h"
#include "util/text.h"

static bool prometheus;

/* xfree() the result. */
static char *_names(const struct faulty_nodes *nodes)
{
	hostlist_ptr hosts = hosts_new(NULL);

	for (uint32_t i = 0; i < nodes->count; i++)
		slurm_hostlist_push_host(hosts, nodes->rows[i]->node->name);
	return hosts_fold(hosts);
}

static void _add_nodes(json_object *root, const char *key,
		       const struct faulty_nodes *nodes)
{
	json_object *array = jsonout_array(root, key);

	for (uint32_t i = 0; i < nodes->count; i++)
		jsonout_string(array, NULL, nodes->rows[i]->node->name);
}

static void _print_json(const struct survey *survey)
{
	const partition_info_msg_t *partitions = survey->cluster.partitions;
	json_object *root = jsonout_new(), *part;

	jsonout_string(root, "mode", mode_name(survey->mode.mode));
	jsonout_bool(root, "mode_proved", survey->mode.proved);
	jsonout_string(root, "mode_evidence", survey->mode.evidence);
	part = jsonout_array(root, "partitions");
	for (uint32_t i = 0; i < partitions->record_count; i++) {
		const partition_info_t *partition =
			&partitions->partition_array[i];
		json_object *item = jsonout_object(part, NULL);

		jsonout_string(item, "partition", partition->name);
		jsonout_string(item, "policy",
			       avail_policy_name(cluster_policy(
				       &survey->cluster, partition)));
	}
	part = jsonout_object(root, "running_jobs");
	jsonout_number(part, "all", survey->running);
	jsonout_number(part, "hold_less", survey->hold_less);
	jsonout_number(part, "hold_more", survey->hold_more);
	_add_nodes(root, "nodes_over_memory", &survey->nodes[NODE_OVER_MEMORY]);
	part = jsonout_array(root, "exclusive_jobs_sharing");
	for (uint32_t i = 0; i < survey->sharing_count; i++)
		jsonout_take(part, NULL, job_id_format(survey->sharing[i]));
	jsonout_number(root, "lost_mb", survey->lost_mb);
	_add_nodes(root, "nodes_with_lost_memory",
		   &survey->nodes[NODE_HAS_LOST_MEMORY]);
	_add_nodes(root, "nodes_with_old_reading",
		   &survey->nodes[NODE_READING_OLD]);
	jsonout_number(root, "held_jobs_that_fit", survey->held.count);
	jsonout_take(root, "release_command",
		     survey->held.count ? xstrdup_printf("scontrol release%s",
							 survey->held.words) :
					  NULL);
	jsonout_bool(root, "private", survey->jobs_hidden);
	jsonout_bool(root, "needs_attention", survey_needs_attention(survey));
	jsonout_print(root);
}

/* A count that should be zero, and whom it is about. xfree()s who. */
static void _print_count(const char *label, uint64_t count, const char *unit,
			 char *who)
{
	text_print("%-32s", label);
	text_paint(count ? COLOUR_RED : COLOUR_NONE, "%" PRIu64 "%s", count,
		   unit);
	if (count)
		text_print(" (%s)", who);
	text_newline();
	xfree(who);
}

static void _print_policies(const struct cluster_state *cluster)
{
	char *text = NULL;

	for (enum avail_policy policy = 0; policy < AVAIL_POLICY_COUNT;
	     policy++) {
		char *names = NULL;

		for (uint32_t i = 0; i < cluster->partitions->record_count;
		     i++) {
			const partition_info_t *partition =
				&cluster->partitions->partition_array[i];

			if (cluster_policy(cluster, partition) == policy)
				xstrfmtcat(names, "%s%s", names ? ", " : "",
					   partition->name);
		}
		if (names)
			xstrfmtcat(text, "%s%s in %s", text ? "; " : "",
				   avail_policy_name(policy), names);
		xfree(names);
	}
	text_line("%-32s%s", "Memory policy:", text ? text : "no partition");
	xfree(text);
}

static void _print_text(const struct survey *survey)
{
	const struct faulty_nodes *nodes = survey->nodes;
	struct job_names sharing = { 0 };
	char *sharers = NULL;

	text_paint((survey->mode.mode == MODE_STALE) ? COLOUR_RED : COLOUR_BOLD,
		   "cons_avail is %s", mode_name(survey->mode.mode));
	text_line("%s: %s.", survey->mode.proved ? "" : " (not proved)",
		  survey->mode.evidence);
	if (survey->mode.mode == MODE_STALE)
		text_line("Rebuild it for this Slurm, and restart slurmctld.");
	_print_policies(&survey->cluster);
	text_line("%-32s%" PRIu64 "; %" PRIu64
		  " with less memory than under cons_tres, %" PRIu64
		  " with more",
		  "Running jobs:", survey->running, survey->hold_less,
		  survey->hold_more);
	_print_count("Nodes over their memory:", nodes[NODE_OVER_MEMORY].count,
		     "", _names(&nodes[NODE_OVER_MEMORY]));
	for (uint32_t i = 0; i < survey->sharing_count; i++)
		job_names_add(&sharing, survey->sharing[i]);
	if (sharing.count)
		job_names_write(&sharers, &sharing);
	_print_count("Exclusive jobs sharing a node:", survey->sharing_count,
		     "", sharers);
	_print_count("Lost memory:", survey->lost_mb, " MB",
		     _names(&nodes[NODE_HAS_LOST_MEMORY]));
	_print_count(
		"Readings older than a day:", nodes[NODE_READING_OLD].count, "",
		_names(&nodes[NODE_READING_OLD]));
	_print_count(
		"Held jobs that would fit:", survey->held.count, "",
		xstrdup_printf("scontrol release%s",
			       survey->held.count ? survey->held.words : ""));
	if (survey->jobs_hidden)
		text_line(
			"PrivateData hides other users' jobs, unless you are an operator.");
}

static enum exit_status _run(const struct invocation *invocation)
{
	static struct survey survey;

	if (prometheus && invocation->json)
		die("--prometheus does not go with --json");
	survey_take(&survey);
	if (prometheus)
		metrics_print(&survey);
	else if (invocation->json)
		_print_json(&survey);
	else
		_print_text(&survey);
	return survey_needs_attention(&survey) ? EXIT_FINDINGS : EXIT_FINE;
}

static const struct command_option options[] = {
	{ "prometheus", .help = "print metrics for a textfile collector",
	  .flag = &prometheus },
	{ 0 },
};

const struct command status_command = {
	.name = "status",
	.summary = "whether the plugin is working",
	.description =
		"Say whether cons_avail is enforcing, observing, stale or off, and what its\n"
		"policies are. Count what should not happen: nodes over their memory,\n"
		"exclusive jobs that share a node, lost memory, old readings, and held jobs\n"
		"that would fit. Exits with 1 if there is any, or if the plugin is stale.\n",
	.examples = "  savail status\n"
		    "  savail status --json | jq -r .mode\n"
		    "  savail status --prometheus >savail.prom\n",
	.options = options,
	.run = _run,
};
