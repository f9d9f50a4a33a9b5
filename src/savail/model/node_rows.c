/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each node's figures, from its record, its jobs and the reservations. */

#include "model/node_rows.h"

#include "avail_loss.h"
#include "model/job_request.h"
#include "model/reservations.h"
#include "slurm/drain.h"
#include "slurm/lost_memory.h"
#include "slurm/node.h"
#include "slurm/node_extra.h"
#include "slurm/site.h"
#include "slurm/tres.h"

static const struct gres any_gpu = { .name = "gpu" };

/* slurmctld may leave it to the client to tell MIXED from ALLOCATED. */
static char *_state(const node_info_t *node, bool reserved)
{
	uint32_t state = node->node_state & ~NODE_STATE_RES;
	uint16_t cpus = compat_node_alloc_cpus(node);
	const char *name;

	if (IS_NODE_ALLOCATED(node) && cpus && (cpus < node->cpus_efctv))
		state = (state & NODE_STATE_FLAGS) | NODE_STATE_MIXED;
	name = node_state_string(state);
	if (!reserved || (state & NODE_STATE_MAINT))
		return xstrdup(name);
	if (!strcmp(name, "IDLE"))
		return xstrdup("RESERVED");
	return xstrdup_printf("%s+RESERVED", name);
}

/* A node's own flag follows a reservation's start only after some seconds. */
static void _name_reservations(struct node_row *rows,
			       const struct cluster_state *cluster, time_t now)
{
	const reserve_info_msg_t *reservations = reservations_load();

	for (uint32_t i = 0; i < reservations->record_count; i++) {
		const reserve_info_t *one = &reservations->reservation_array[i];

		if ((one->start_time > now) || (one->end_time <= now))
			continue;
		for_each_index(index, one->node_inx)
			if (cluster_node(cluster, index))
				rows[index].reservation = one->name;
	}
}

static void _read_jobs(struct node_row *row,
		       const struct cluster_state *cluster)
{
	uint64_t seen_cpus = 0, seen_mb = 0;

	for (uint64_t i = 0; i < row->job_count; i++) {
		const struct occupant *occupant = &row->jobs[i];
		const job_info_t *job = occupant->job;

		seen_cpus += occupant_cpus(occupant);
		seen_mb += occupant_mb(occupant);
		if (job_spec_occupies(IS_JOB_SUSPENDED(job), job->priority,
				      cluster->config->preempt_mode))
			row->exclusive |=
				job_request_sharing(job, occupant->partition)
					.exclusive;
	}
	row->has_hidden_jobs =
		(cluster->config->private_data & PRIVATE_DATA_JOBS) &&
		((seen_mb < row->allocated_mb) ||
		 (!seen_cpus && compat_node_alloc_cpus(row->node)));
}

static void _read_resources(struct node_row *row)
{
	const node_info_t *node = row->node;

	row->real_mb = node->real_memory;
	row->usable_mb = node_usable_mb(node);
	row->cpus = node->cpus_efctv;
	row->gpus = gres_count(node->gres, &any_gpu);
	if (!node_is_in_service(node) || row->exclusive)
		return;
	row->schedulable_mb = node_unallocated_mb(node);
	row->idle_cpus = avail_sub(row->cpus, compat_node_alloc_cpus(node));
	row->idle_gpus =
		avail_sub(row->gpus, gres_count(node->gres_used, &any_gpu));
}

static void _read_reports(struct node_row *row,
			  const struct cluster_state *cluster, time_t now)
{
	const node_info_t *node = row->node;
	struct node_extra reading;
	bool published = node_extra_read(node->extra, &reading);

	/* Zero until slurmd first reports, in some releases. */
	row->free_mb = node->slurmd_start_time ? node->free_mem : NO_VAL64;
	row->available_mb = published ? reading.available_mb : NO_VAL64;
	row->age_seconds = published ? avail_sub(now, reading.time) : NO_VAL64;
	row->reading_overdue = node_extra_is_overdue(
		node, lost_memory_is_wanted(cluster), now);

	if (drain_is_for_real_memory(node))
		row->finding = "low-real-memory";
	else if (row->reading_overdue && !drain_is_ours(node))
		row->finding = "reading-old";
	else if (reading.is_short || drain_is_ours(node))
		row->finding = "memory-short";
}

static void _read_loss(struct node_row *row,
		       const struct cluster_state *cluster)
{
	struct avail_reading reading;

	avail_reading_parse(row->node->extra, &reading);
	row->lost_mb = avail_loss_mb(&reading, row->usable_mb,
				     cluster->nodes->last_update);
	row->loss_counts = lost_memory_counts(cluster);
	if (!row->loss_counts)
		return;
	row->schedulable_mb = avail_sub(row->schedulable_mb, row->lost_mb);
	/* A site that publishes no reading may use Extra for anything. */
	if (lost_memory_is_wanted(cluster))
		row->extra_obstacle = node_extra_obstacle(row->node->extra);
}

/* The memory with which one more CPU is of use in the partition. */
static uint64_t _mb_for_one_cpu(const slurm_conf_t *config,
				const partition_info_t *partition)
{
	struct job_spec_site site = site_read(config, partition);
	uint64_t by_default = job_spec_default_memory(&site);

	if (!job_spec_counts_memory(&site))
		return 0;
	if (!(by_default & MEM_PER_CPU))
		return 1;
	return MAX(by_default & ~MEM_PER_CPU, 1);
}

static void _mark_stranded(struct node_row *rows,
			   const struct cluster_state *cluster)
{
	for (uint32_t i = 0; i < cluster->nodes->record_count; i++)
		rows[i].stranded = (rows[i].allocated_mb ||
				    (rows[i].loss_counts && rows[i].lost_mb)) &&
				   (rows[i].idle_cpus || rows[i].idle_gpus);

	for (uint32_t i = 0; i < cluster->partitions->record_count; i++) {
		const partition_info_t *partition =
			&cluster->partitions->partition_array[i];
		uint64_t mb = _mb_for_one_cpu(cluster->config, partition);

		for_each_index(index, partition->node_inx)
			if (cluster_node(cluster, index) &&
			    (rows[index].schedulable_mb >= mb))
				rows[index].stranded = false;
	}
}

struct node_row *node_rows_read(const struct cluster_state *cluster)
{
	uint32_t count = cluster->nodes->record_count;
	struct node_row *rows = xcalloc(count + 1, sizeof(*rows));
	struct node_jobs node_jobs = node_jobs_index(cluster);
	time_t now = time(NULL);

	_name_reservations(rows, cluster, now);
	for (uint32_t i = 0; i < count; i++) {
		const node_info_t *node = cluster_node(cluster, i);
		struct node_row *row = &rows[i];

		if (!node)
			continue;
		row->node = node;
		row->reserved =
			row->reservation || (node->node_state & NODE_STATE_RES);
		row->state = _state(node, row->reserved);
		row->allocated_mb = compat_node_alloc_mb(node);
		row->jobs = node_jobs.first[i];
		row->job_count = node_jobs.first[i + 1] - row->jobs;
		_read_jobs(row, cluster);
		_read_resources(row);
		_read_reports(row, cluster, now);
		_read_loss(row, cluster);
	}
	_mark_stranded(rows, cluster);
	xfree(node_jobs.first);
	return rows;
}
