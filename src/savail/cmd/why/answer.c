/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The start of every report of savail why. */

#include "cmd/why/answer.h"

#include "slurm/job_id.h"
#include "util/text.h"

void why_headline(const job_info_t *job, const char *words)
{
	char *id = job_id_format(job);

	text_paint(COLOUR_BOLD, "Job %s %s.", id, words);
	text_newline();
	text_newline();
	text_line("Name:      %s", job->name ? job->name : "");
	text_line("Partition: %s", job->partition ? job->partition : "");
	xfree(id);
}

json_object *why_json(const struct cluster_state *cluster,
		      const job_info_t *job, const partition_info_t *partition,
		      const char *cause, const char *words)
{
	json_object *root = jsonout_new();
	char *id = job_id_format(job);
	char *sentence = xstrdup_printf("Job %s %s.", id, words);

	jsonout_string(root, "id", id);
	jsonout_string(root, "name", job->name);
	jsonout_string(root, "partition", job->partition);
	jsonout_string(root, "state",
		       slurm_job_state_string(job->job_state & JOB_STATE_BASE));
	jsonout_string(root, "cause", cause);
	jsonout_string(root, "summary", sentence);
	jsonout_string(root, "in_force",
		       avail_policy_name(cluster_policy(cluster, partition)));
	xfree(sentence);
	xfree(id);
	return root;
}
