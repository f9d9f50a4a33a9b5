/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Jobs that Slurm held because they fitted no node. It does not try them again
 * when the select plugin or its policy changes.
 */

#include "diagnosis/held_jobs.h"

#include "model/grouping.h"
#include "model/placement.h"

/* Linux refuses a command with an argument of 128 KiB. */
#define WORD_LENGTH 16384

struct partition_switches {
	struct topology topology;
	uint32_t joined_nodes; /* any so many have a switch in common */
};

/* What decides which nodes may go together in a job. */
struct node_sets {
	const reserve_info_msg_t *reservations;
	struct partition_switches *switches; /* for each partition */
};

bool held_jobs_includes(const job_info_t *job)
{
	return IS_JOB_PENDING(job) && !job->priority &&
	       (job->state_reason == FAIL_BAD_CONSTRAINTS);
}

/* placement_find() leaves these aside, and is far quicker for it. */
static bool _restricts_node_set(const job_info_t *job)
{
	return job->contiguous || job->resv_name ||
	       (job->features && strpbrk(job->features, "[*"));
}

static bool _has_node_set(const struct cluster_state *cluster,
			  const reserve_info_msg_t *reservations,
			  const struct topology *topology,
			  const struct job_request *request)
{
	const struct node_fit **open = xcalloc(cluster->nodes->record_count + 1,
					       sizeof(struct node_fit *));
	struct partition_fit part_fit =
		partition_fit_make(cluster, NULL, reservations, request);
	/* Others' reservations end, but the job never leaves its own. */
	uint32_t gone =
		part_fit.own.confined ? 0 : CAUSE_BIT(CAUSE_RESERVATION);
	enum grouping_fault fault;

	for (uint32_t i = 0; i < part_fit.count; i++)
		if (!(part_fit.nodes[i].causes & ~gone))
			open[part_fit.nodes[i].index] = &part_fit.nodes[i];

	fault = grouping_test(&part_fit, topology, gone, open).fault;
	xfree(part_fit.nodes);
	xfree(open);
	/* --switches only delays a job. */
	return (fault == GROUPING_FITS) ||
	       (fault == GROUPING_TOO_MANY_SWITCHES);
}

static bool _fits(const struct cluster_state *cluster,
		  const struct node_sets *sets, const job_info_t *job)
{
	const char *names = job->partition;
	const partition_info_t *partition;
	bool fits = false;

	while (!fits && (partition = cluster_next_partition(cluster, &names))) {
		const struct partition_switches *switches =
			&sets->switches[partition -
					cluster->partitions->partition_array];
		struct job_request request =
			job_request_read(cluster, job, partition);
		struct job_memory sized =
			placement_find(cluster, &request, request.in_force);

		fits = sized.fits;
		if (fits && (_restricts_node_set(job) ||
			     (sized.count > switches->joined_nodes)))
			fits = _has_node_set(cluster, sets->reservations,
					     &switches->topology, &request);
		job_memory_free(&sized);
	}
	return fits;
}

static struct node_sets _load_node_sets(const struct cluster_state *cluster)
{
	const partition_info_msg_t *partitions = cluster->partitions;
	struct node_names names = node_names_index(cluster->nodes);
	struct node_sets sets = {
		.reservations = reservations_load(),
		.switches = xcalloc(partitions->record_count + 1,
				    sizeof(struct partition_switches)),
	};

	for (uint32_t i = 0; i < partitions->record_count; i++) {
		const partition_info_t *info = &partitions->partition_array[i];
		struct partition_switches *each = &sets.switches[i];

		each->topology = topology_load(cluster, info, &names);
		each->joined_nodes =
			topology_joined_nodes(&each->topology, cluster, info);
	}
	xfree(names.sorted);
	return sets;
}

/* array_task_str may be cut short, or have a step or a limit. */
static void _add_tasks(struct job_list *list, const job_info_t *job)
{
	char *tasks = bit_fmt_full(job->array_bitmap), *rest;

	for (char *word = tasks; word; word = rest) {
		rest = (strlen(word) > WORD_LENGTH) ?
			       strchr(word + WORD_LENGTH, ',') :
			       NULL;
		if (rest)
			*rest++ = '\0';
		xstrfmtcat(list->words, " '%u_[%s]'", job->array_job_id, word);
	}
	xfree(tasks);
}

/* An array's own number would also release the tasks that someone has held. */
static void _add(struct job_list *list, const job_info_t *job)
{
	list->count += job_id_count(job);
	if (job->array_bitmap) {
		_add_tasks(list, job);
	} else if (job->array_task_id != NO_VAL) {
		xstrfmtcat(list->words, " %u_%u", job->array_job_id,
			   job->array_task_id);
	} else {
		xstrfmtcat(list->words, " %u", job->job_id);
	}
}

struct held_jobs held_jobs_find(const struct cluster_state *now)
{
	static struct cluster_state restored;
	static struct node_sets sets;
	struct held_jobs held = { 0 };

	restored = *now;
	restored.options =
		avail_options_parse(now->config->sched_params, NULL, NULL);
	restored.options.observe = false;

	for (uint32_t i = 0; i < now->jobs->record_count; i++) {
		const job_info_t *job = &now->jobs->job_array[i];

		if (!held_jobs_includes(job))
			continue;
		if (!sets.switches)
			sets = _load_node_sets(now);
		if (_fits(now, &sets, job))
			_add(&held.fit_now, job);
		else if (_fits(&restored, &sets, job))
			_add(&held.need_plugin, job);
	}
	return held;
}
