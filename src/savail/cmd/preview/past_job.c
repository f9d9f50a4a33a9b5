/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What an ended job would have held under each policy. */

#include "cmd/preview/past_job.h"

#include <stdlib.h>

#include "slurm/accounting.h"
#include "slurm/node.h"
#include "slurm/peak.h"
#include "slurm/site.h"
#include "slurm/steps.h"
#include "typed_options.h"
#include "util/node_names.h"

#define NODE_POINTER sizeof(const node_info_t *)

struct evidence {
	const slurmdb_job_rec_t *record;
	struct past_options options;
	uint64_t first_node_mb; /* of its partition */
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

/* It had every CPU or core of its nodes, and more than it would have shared. */
static void _infer_whole_node(const partition_info_t *partition,
			      const struct evidence *evidence,
			      struct past_job *job)
{
	uint64_t cpus = 0, cores = 0, rounding = 0;
	bool stated = evidence->options.exclusive || !partition->max_share;

	for (uint32_t i = 0; i < evidence->count; i++) {
		const node_info_t *node = evidence->nodes[i];

		cpus += node->cpus_efctv;
		cores += node->cpus_efctv / MAX(node->threads, 1);
		rounding += avail_sub(node->threads, 1);
	}
	job->whole_node_inferred =
		!stated &&
		((evidence->given_cpus == cpus) ||
		 (evidence->given_cpus == cores)) &&
		(evidence->given_cpus > (evidence->spec.min_cpus + rounding));
	job->whole_node = stated || job->whole_node_inferred;
}

/*
 * Options that ReqTRES does not bear out came from elsewhere, or were updated.
 */
static bool _agrees_with_record(const struct evidence *evidence)
{
	const struct past_options *options = &evidence->options;
	uint64_t nodes = MAX(
		accounting_tres(evidence->record->tres_req_str, TRES_NODE), 1);
	uint64_t tasks = options->ntasks ?
				 options->ntasks :
				 (nodes * MAX(options->ntasks_per_node, 1));

	return options->overcommit ||
	       (evidence->spec.min_cpus ==
		(tasks * MAX(options->cpus_per_task, 1)));
}

static void _read_tasks(struct evidence *evidence)
{
	struct past_options *options = &evidence->options;
	struct job_spec *spec = &evidence->spec;

	if (!_agrees_with_record(evidence)) {
		options->complete = false;
		if (options->ntasks)
			options->ntasks = MAX(
				spec->min_cpus / MAX(options->cpus_per_task, 1),
				1);
	}
	spec->cpus_per_task = options->cpus_per_task;
	spec->orig_cpus_per_task =
		options->cpus_per_task ? options->cpus_per_task : NO_VAL16;
	spec->ntasks_per_node = options->ntasks_per_node;
	spec->ntasks_per_core = options->ntasks_per_core;
	spec->threads_per_core = options->threads_per_core;
	spec->task_dist = options->distribution;
	spec->plane_size = options->plane_size;
	spec->num_tasks = options->ntasks;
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
	spec->overcommit = evidence->options.overcommit;
	spec->batch_flag = evidence->options.batch;
	_infer_whole_node(partition, evidence, job);
	spec->sharing.started = true;
	spec->sharing.whole_node = job->whole_node;
	spec->sharing.core_spec = NO_VAL16;
	spec->submit_line = evidence->record->submit_line;
	_read_tasks(evidence);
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
		uint64_t mb = 0, most = 0, least = UINT64_MAX;
		bool fits;

		sizing.policy = policy;
		fits = avail_size(&sizing, shares, evidence->count,
				  AVAIL_MAY_TRIM);
		for (uint32_t i = 0; i < evidence->count; i++) {
			mb = avail_add(mb, shares[i].hold_mb);
			most = avail_max(most, shares[i].hold_mb);
			least = avail_min(least, shares[i].hold_mb);
		}
		explained |= (mb == job->holdings.now_mb);
		job->holdings.mb[policy] =
			(fits || (mb == job->holdings.now_mb)) ?
				mb :
				HOLDINGS_NO_FIT;
		job->most_node_mb[policy] = most;
		job->least_node_mb[policy] = least;
	}
	return explained;
}

/* A figure that equals the default is taken for the default. */
static bool _try_memory(const struct evidence *evidence, uint64_t memory,
			struct past_job *job)
{
	struct job_spec spec = evidence->spec;

	spec.pn_min_memory = spec.orig_pn_min_memory = memory;
	if (evidence->options.has_memory ||
	    (memory != job_spec_default_memory(&evidence->site)))
		spec.sharing.bit_flags |= JOB_MEM_SET;
	return _size(evidence, &spec, job);
}

static bool _try_per_gpu(const struct evidence *evidence, struct past_job *job)
{
	struct job_spec spec = evidence->spec;

	if (!evidence->asked_gpus)
		return false;
	if (!evidence->options.mem_per_gpu &&
	    (job_spec_request(&spec, &evidence->site).unit == AVAIL_PER_GPU) &&
	    _size(evidence, &spec, job))
		return true; /* by DefMemPerGPU */
	spec.gpus.mem_per_gpu = evidence->asked_mb / evidence->asked_gpus;
	return spec.gpus.mem_per_gpu && _size(evidence, &spec, job);
}

/* For --mem=0, ReqTRES counts the partition's first node. */
static bool _may_take_all(const struct evidence *evidence,
			  const struct past_job *job)
{
	return (evidence->asked_mb >= job->holdings.now_mb) ||
	       !(evidence->asked_mb % MAX(evidence->first_node_mb, 1));
}

/* If the plugin cleared the figure, there is no ReqMem, and ReqTRES tells. */
static bool _try_readings(const struct evidence *evidence, struct past_job *job)
{
	uint64_t recorded = evidence->record->req_mem;
	uint64_t per_cpu = evidence->asked_mb / MAX(evidence->spec.min_cpus, 1);
	bool has_figure = recorded && (recorded < NO_VAL64);

	if (evidence->options.mem_zero)
		return _try_memory(evidence, 0, job);
	if (evidence->options.mem_per_gpu)
		return _try_per_gpu(evidence, job);
	return (has_figure && _try_memory(evidence, recorded, job)) ||
	       _try_per_gpu(evidence, job) ||
	       (!has_figure && per_cpu &&
		(evidence->asked_mb < job->holdings.now_mb) &&
		_try_memory(evidence, per_cpu | MEM_PER_CPU, job)) ||
	       (_may_take_all(evidence, job) && _try_memory(evidence, 0, job));
}

/* The job as if what is not known of it named its memory and its tasks. */
static bool _try_worse_reading(struct evidence evidence, struct past_job *job)
{
	struct job_spec *spec = &evidence.spec;
	struct past_job worse = *job;
	bool counted = spec->num_tasks || spec->ntasks_per_node;

	evidence.options.has_memory = true;
	evidence.options.mem_per_gpu |= !evidence.record->req_mem &&
					evidence.asked_gpus &&
					!_may_take_all(&evidence, job);
	if (!counted) {
		spec->num_tasks =
			MAX(spec->min_cpus / MAX(spec->cpus_per_task, 1), 1);
		spec->sharing.bit_flags |= JOB_NTASKS_SET;
	}
	if (!_try_readings(&evidence, &worse))
		return false;
	worse.uncertain = (memcmp(&worse.holdings, &job->holdings,
				  sizeof(job->holdings)) != 0);
	worse.tasks_assumed = worse.uncertain && !counted;
	*job = worse;
	return true;
}

/* No policy gives a job less than ReqTRES, whatever its options were. */
static bool _assume_the_least(const struct evidence *evidence,
			      struct past_job *job)
{
	const slurmdb_job_rec_t *record = evidence->record;
	uint64_t mb = accounting_tres(record->tres_req_str, TRES_MEM);
	uint64_t held_mb = job->holdings.now_mb;
	uint64_t nodes =
		MAX(accounting_tres(record->tres_alloc_str, TRES_NODE), 1);

	for (enum avail_policy policy = 0; policy < AVAIL_POLICY_COUNT;
	     policy++) {
		bool by_formula = (policy == AVAIL_POLICY_REQUESTED) ||
				  (policy == AVAIL_POLICY_STRICT);

		job->holdings.mb[policy] = by_formula ? mb : held_mb;
		job->most_node_mb[policy] = job->holdings.mb[policy];
		job->least_node_mb[policy] = job->holdings.mb[policy] / nodes;
	}
	job->uncertain = mb && (mb < held_mb);
	return job->uncertain;
}

struct step_needs {
	uint64_t job_cpus, mb_per_cpu, most_mb;
	struct peak_span *spans;
	size_t count;
};

/* A plain step takes all of the job's CPUs, but needs memory only for tasks. */
static int _add_step_need(void *x, void *arg)
{
	const slurmdb_step_rec_t *record = x;
	struct step step = step_from_record(record);
	struct step_needs *needs = arg;
	bool plain = (step.cpus >= needs->job_cpus) &&
		     !typed_option(step.submit_line, "--cpus-per-task", "-c");
	uint64_t mb = step.mb;

	if (!step_memory_option(&step) && (plain || !needs->mb_per_cpu))
		mb = (step.tasks > step.cpus) ?
			     0 :
			     avail_mul(step.tasks, needs->mb_per_cpu);
	if (!step.by_srun || xstrstr(step.submit_line, " --mem=0 "))
		mb = 0;
	needs->most_mb = avail_max(needs->most_mb, mb);
	if (!typed_option(step.submit_line, "--overlap", NULL))
		needs->spans[needs->count++] =
			(struct peak_span){ record->start, record->end, mb };
	xfree(step.name);
	return 0;
}

static void _read_steps(const slurmdb_job_rec_t *record, struct past_job *job)
{
	struct step_needs needs = { .job_cpus = accounting_tres(
					    record->tres_alloc_str, TRES_CPU) };

	/* An srun that makes its own job is sized together with it. */
	if (!record->steps || typed_command(record->submit_line, "srun"))
		return;
	if ((record->req_mem & MEM_PER_CPU) && (record->req_mem < NO_VAL64))
		needs.mb_per_cpu = record->req_mem & ~MEM_PER_CPU;
	needs.spans =
		xcalloc(list_count(record->steps) + 1, sizeof(*needs.spans));
	list_for_each(record->steps, _add_step_need, &needs);
	job->step_mb = needs.most_mb;
	job->steps_at_once_mb = peak_at_once(needs.spans, needs.count);
	xfree(needs.spans);
}

static bool _explain(const partition_info_t *partition,
		     struct evidence *evidence, struct past_job *job)
{
	bool explained;

	_infer(partition, evidence, job);
	if (!job->whole_node && !evidence->options.mem_zero)
		return true;
	explained = _try_readings(evidence, job);
	if (!evidence->options.complete)
		explained |= _try_worse_reading(*evidence, job);
	return explained;
}

bool past_job_size(const struct cluster_state *cluster,
		   const partition_info_t *partition,
		   const slurmdb_job_rec_t *record,
		   const struct past_options *options, struct past_job *job)
{
	const slurm_conf_t *config = cluster->config;
	struct evidence evidence = {
		.record = record,
		.options = *options,
		.first_node_mb = cluster_first_node_mb(cluster, partition),
		.site = site_read(config, partition),
	};
	uint64_t held_mb = accounting_tres(record->tres_alloc_str, TRES_MEM);
	bool known = true;

	/* What these set counts as the job's own. */
	if (config->job_submit_plugins || site_has_other_filters(config))
		evidence.options.complete = false;
	*job = (struct past_job){ .holdings.now_mb = held_mb };
	for (enum avail_policy policy = 0; policy < AVAIL_POLICY_COUNT;
	     policy++)
		job->holdings.mb[policy] = held_mb;
	if (job_spec_counts_memory(&evidence.site))
		known = (_read_nodes(cluster, &evidence) &&
			 _explain(partition, &evidence, job)) ||
			_assume_the_least(&evidence, job);
	if (job->whole_node || job->uncertain)
		_read_steps(record, job);
	xfree(evidence.nodes);
	xfree(evidence.shares);
	return known;
}
