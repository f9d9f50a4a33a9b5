/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What an ended job would have held under each policy. */

#include "cmd/preview/past_job.h"

#include <stdlib.h>

#include "cmd/preview/submit_line.h"
#include "slurm/accounting.h"
#include "slurm/node.h"
#include "slurm/site.h"
#include "util/node_names.h"

#define NODE_POINTER sizeof(const node_info_t *)

struct evidence {
	const slurmdb_job_rec_t *record;
	struct submit_line line;
	struct job_spec_site site;
	struct job_spec spec; /* all but its memory */
	uint64_t asked_mb, asked_gpus, given_cpus;
	const node_info_t **nodes;
	struct avail_share *shares;
	uint32_t count;
};

static bool _read_nodes(const struct cluster_state *cluster,
			struct evidence *evidence)
{
	static struct node_names names;
	hostlist_ptr hosts = slurm_hostlist_create(evidence->record->nodes);
	bool known = true;
	char *name;

	if (!hosts)
		return false;
	if (!names.sorted)
		names = node_names_index(cluster->nodes);
	evidence->nodes =
		xcalloc(slurm_hostlist_count(hosts) + 1, NODE_POINTER);
	while (known && (name = slurm_hostlist_shift(hosts))) {
		const node_info_t *node = node_names_lookup(&names, name);

		evidence->nodes[evidence->count++] = node;
		known = node;
		free(name);
	}
	slurm_hostlist_destroy(hosts);
	evidence->shares =
		xcalloc(evidence->count + 1, sizeof(*evidence->shares));
	return known && evidence->count;
}

static struct avail_share _share(const struct avail_request *sizing,
				 const node_info_t *node)
{
	static job_info_t any_gpu = { .tres_per_job = "gres/gpu" };
	struct job_request request = { .job = &any_gpu, .sizing = *sizing };

	return job_request_share(&request, node);
}

/* It had every CPU of its nodes, and more than whole cores account for. */
static void _infer_whole_node(const partition_info_t *partition,
			      const struct evidence *evidence,
			      struct past_job *job)
{
	uint64_t cpus = 0, rounding = 0;
	bool stated = evidence->line.exclusive || !partition->max_share;

	for (uint32_t i = 0; i < evidence->count; i++) {
		cpus += evidence->nodes[i]->cpus_efctv;
		rounding += avail_sub(evidence->nodes[i]->threads, 1);
	}
	job->whole_node_inferred =
		!stated && (evidence->given_cpus == cpus) &&
		(cpus > (evidence->spec.min_cpus + rounding));
	job->whole_node = stated || job->whole_node_inferred;
}

/* In doubt the job gave a task count, as it would then hold the least. */
static void _infer_tasks(struct evidence *evidence, struct past_job *job)
{
	const struct submit_line *line = &evidence->line;
	struct job_spec *spec = &evidence->spec;

	spec->cpus_per_task = MIN(line->cpus_per_task, NO_VAL16);
	spec->orig_cpus_per_task =
		line->cpus_per_task ? spec->cpus_per_task : NO_VAL16;
	spec->ntasks_per_node = MIN(line->ntasks_per_node, NO_VAL16);
	spec->num_tasks = line->ntasks;
	job->tasks_assumed = job->whole_node && !line->complete &&
			     !line->ntasks && !line->ntasks_per_node;
	if (job->tasks_assumed)
		spec->num_tasks =
			MAX(spec->min_cpus / MAX(line->cpus_per_task, 1), 1);
	if (spec->num_tasks)
		spec->sharing.bit_flags |= JOB_NTASKS_SET;
}

static void _infer(const partition_info_t *partition, struct evidence *evidence,
		   struct past_job *job)
{
	static uint32_t gpu_id = NO_VAL;
	const char *asked = evidence->record->tres_req_str;
	struct job_spec *spec = &evidence->spec;

	if (gpu_id == NO_VAL)
		gpu_id = accounting_tres_id("gres/gpu");
	evidence->asked_mb = accounting_tres(asked, TRES_MEM);
	evidence->asked_gpus = accounting_tres(asked, gpu_id);
	evidence->given_cpus =
		accounting_tres(evidence->record->tres_alloc_str, TRES_CPU);
	spec->min_cpus = accounting_tres(asked, TRES_CPU);
	spec->min_nodes = evidence->count;
	spec->gpus.per_job = evidence->asked_gpus;
	spec->overcommit = evidence->line.overcommit;
	spec->batch_flag = evidence->line.batch;
	_infer_whole_node(partition, evidence, job);
	spec->sharing.started = true;
	spec->sharing.whole_node = job->whole_node;
	spec->sharing.core_spec = NO_VAL16;
	_infer_tasks(evidence, job);
}

/* Returns whether some policy gives what the job held. */
static bool _size(const struct evidence *evidence, const struct job_spec *spec,
		  struct past_job *job)
{
	struct avail_request sizing = job_spec_request(spec, &evidence->site);
	struct avail_share *shares = evidence->shares;
	bool explained = false;

	for (uint32_t i = 0; i < evidence->count; i++) {
		shares[i] = _share(&sizing, evidence->nodes[i]);
		if (!job->whole_node)
			shares[i].cpus = evidence->given_cpus / evidence->count;
	}
	for (enum avail_policy policy = 0; policy < AVAIL_POLICY_COUNT;
	     policy++) {
		uint64_t mb = 0, most = 0;
		bool fits;

		sizing.policy = policy;
		fits = avail_size(&sizing, shares, evidence->count,
				  AVAIL_MAY_TRIM);
		for (uint32_t i = 0; i < evidence->count; i++) {
			mb = avail_add(mb, shares[i].hold_mb);
			most = avail_max(most, shares[i].hold_mb);
		}
		explained |= (mb == job->holdings.now_mb);
		job->holdings.mb[policy] =
			(fits || (mb == job->holdings.now_mb)) ?
				mb :
				HOLDINGS_NO_FIT;
		job->node_mb[policy] = most;
	}
	return explained;
}

/* A figure that equals the default is taken for the default. */
static bool _try_memory(const struct evidence *evidence, uint64_t memory,
			struct past_job *job)
{
	struct job_spec spec = evidence->spec;

	spec.pn_min_memory = spec.orig_pn_min_memory = memory;
	if (evidence->line.has_memory ||
	    (memory != job_spec_default_memory(&evidence->site)))
		spec.sharing.bit_flags |= JOB_MEM_SET;
	return _size(evidence, &spec, job);
}

static bool _try_per_gpu(const struct evidence *evidence, struct past_job *job)
{
	struct job_spec spec = evidence->spec;

	if (!evidence->asked_gpus)
		return false;
	if (!evidence->line.mem_per_gpu &&
	    (job_spec_request(&spec, &evidence->site).unit == AVAIL_PER_GPU) &&
	    _size(evidence, &spec, job))
		return true; /* by DefMemPerGPU */
	spec.gpus.mem_per_gpu = evidence->asked_mb / evidence->asked_gpus;
	return spec.gpus.mem_per_gpu && _size(evidence, &spec, job);
}

/* If the plugin cleared the figure, there is no ReqMem, and ReqTRES tells. */
static bool _try_readings(const struct evidence *evidence, struct past_job *job)
{
	uint64_t recorded = evidence->record->req_mem;
	uint64_t per_cpu = evidence->asked_mb / MAX(evidence->spec.min_cpus, 1);
	bool has_figure = recorded && (recorded < NO_VAL64);

	if (evidence->line.mem_zero)
		return _try_memory(evidence, 0, job);
	if (evidence->line.mem_per_gpu)
		return _try_per_gpu(evidence, job);
	return (has_figure && _try_memory(evidence, recorded, job)) ||
	       _try_per_gpu(evidence, job) ||
	       (!has_figure && per_cpu &&
		(evidence->asked_mb < job->holdings.now_mb) &&
		_try_memory(evidence, per_cpu | MEM_PER_CPU, job)) ||
	       _try_memory(evidence, 0, job);
}

bool past_job_size(const struct cluster_state *cluster,
		   const partition_info_t *partition,
		   const slurmdb_job_rec_t *record, struct past_job *job)
{
	struct evidence evidence = {
		.record = record,
		.line = submit_line_read(record->submit_line),
		.site = site_read(cluster->config, partition),
	};
	uint64_t held_mb = accounting_tres(record->tres_alloc_str, TRES_MEM);
	bool known = _read_nodes(cluster, &evidence);

	*job = (struct past_job){ .holdings.now_mb = held_mb };
	for (enum avail_policy policy = 0; policy < AVAIL_POLICY_COUNT;
	     policy++)
		job->holdings.mb[policy] = held_mb;
	if (known && job_spec_counts_memory(&evidence.site)) {
		_infer(partition, &evidence, job);
		if (job->whole_node || evidence.line.mem_zero)
			known = _try_readings(&evidence, job);
	}
	xfree(evidence.nodes);
	xfree(evidence.shares);
	return known;
}
