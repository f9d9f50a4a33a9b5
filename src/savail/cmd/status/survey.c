/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What savail status finds on the cluster. */

#include "cmd/status/survey.h"

#include "avail_math.h"
#include "diagnosis/order.h"
#include "model/job_memory.h"

static void _compare_with_cons_tres(struct survey *survey,
				    const job_info_t *job)
{
	const char *names = job->partition;
	const partition_info_t *partition =
		cluster_next_partition(&survey->cluster, &names);
	uint64_t held_mb = job_memory_total_mb(job);
	struct job_request request;
	struct job_memory sized;

	survey->running++;
	if (!partition)
		return;
	request = job_request_read(&survey->cluster, job, partition);
	request.sizing.policy = AVAIL_POLICY_REQUESTED;
	if (!request.sizing.counts_memory ||
	    (avail_rule(&request.sizing) == AVAIL_RULE_CONS_TRES))
		return;
	sized = job_memory_size(&survey->cluster, &request,
				AVAIL_POLICY_CONS_TRES);
	survey->hold_less += sized.count && (held_mb < sized.total_mb);
	survey->hold_more += sized.count && (held_mb > sized.total_mb);
	job_memory_free(&sized);
}

/* A suspended job keeps its memory on the node, but does not run there. */
static void _find_sharing(struct survey *survey, const struct node_row *row,
			  bool *listed)
{
	const struct occupant *end = row->jobs + row->job_count;
	uint32_t running = 0;

	for (const struct occupant *one = row->jobs; one < end; one++)
		running += IS_JOB_RUNNING(one->job);
	for (const struct occupant *one = row->jobs;
	     (running > 1) && (one < end); one++) {
		bool *seen =
			&listed[one->job - survey->cluster.jobs->job_array];

		if (*seen || !IS_JOB_RUNNING(one->job) ||
		    !job_request_sharing(one->job, one->partition).exclusive)
			continue;
		*seen = true;
		survey->sharing[survey->sharing_count++] = one->job;
	}
}

static void _survey_nodes(struct survey *survey)
{
	const struct cluster_state *cluster = &survey->cluster;
	uint32_t count = cluster->nodes->record_count;
	bool counts_memory = cluster->config->select_type_param & CR_MEMORY;
	bool *listed =
		xcalloc(cluster->jobs->record_count + 1, sizeof(*listed));
	const struct node_row *rows = node_rows_read(cluster);

	survey->sharing =
		xcalloc(cluster->jobs->record_count + 1, sizeof(job_info_t *));
	for (size_t fault = 0; fault < NODE_FAULT_COUNT; fault++)
		survey->nodes[fault].rows =
			xcalloc(count + 1, sizeof(struct node_row *));
	for (const struct node_row *row = rows; row < (rows + count); row++) {
		const bool has[] = {
			[NODE_OVER_MEMORY] =
				counts_memory &&
				(row->allocated_mb > row->usable_mb),
			[NODE_HAS_LOST_MEMORY] = row->lost_mb,
			[NODE_READING_OLD] = row->reading_overdue,
		};

		for (size_t fault = 0; fault < NODE_FAULT_COUNT; fault++) {
			struct faulty_nodes *nodes = &survey->nodes[fault];

			if (has[fault])
				nodes->rows[nodes->count++] = row;
		}
		survey->lost_mb = avail_add(survey->lost_mb, row->lost_mb);
		if (row->node)
			_find_sharing(survey, row, listed);
	}
	xfree(listed);
}

void survey_take(struct survey *survey)
{
	struct cluster_state *cluster = &survey->cluster;

	*cluster = cluster_load();
	survey->mode = mode_find(cluster);
	survey->jobs_hidden = order_is_hidden(cluster->config);
	for (uint32_t i = 0; i < cluster->jobs->record_count; i++)
		if (job_has_started(&cluster->jobs->job_array[i]))
			_compare_with_cons_tres(survey,
						&cluster->jobs->job_array[i]);
	_survey_nodes(survey);
	survey->held = held_jobs_find(cluster).fit_now;
}

bool survey_needs_attention(const struct survey *survey)
{
	bool any = (survey->mode.mode == MODE_STALE) || survey->sharing_count ||
		   survey->held.count;

	for (size_t fault = 0; fault < NODE_FAULT_COUNT; fault++)
		any |= (survey->nodes[fault].count > 0);
	return any;
}
