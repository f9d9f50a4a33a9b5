/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How Slurm came from what was typed to what it counts. The controller shows
 * only the result, so each step is read from the marks that it leaves.
 */

#include "avail_math.h"
#include "limits/limits.h"
#include "util/text.h"

/* Each returns a sentence, or NULL if Slurm took no such step. */
typedef char *step_t(const struct job_request *request,
		     const node_info_t *node);

static char *_default_memory(const struct job_request *request,
			     const node_info_t *node)
{
	static const char *const keys[] = { [AVAIL_PER_NODE] = "DefMemPerNode",
					    [AVAIL_PER_CPU] = "DefMemPerCPU",
					    [AVAIL_PER_GPU] = "DefMemPerGPU" };
	const struct avail_request *sizing = &request->sizing;

	(void) node;
	if (!sizing->site_default || !sizing->counts_memory || !sizing->mb)
		return NULL;
	return xstrdup_printf(
		"It names no memory, so %s gives it %" PRIu64 " MB per %s",
		keys[sizing->unit], sizing->mb, avail_unit_name(sizing->unit));
}

/* Slurm divides --mem-per-cpu, and multiplies --cpus-per-task, by one ratio. */
static char *_split_memory(const struct job_request *request,
			   const node_info_t *node)
{
	const struct avail_request *sizing = &request->sizing;
	uint32_t cpus = sizing->cpus_per_task;
	uint64_t task_mb = avail_mul(sizing->mb, cpus);
	/* Some releases add them to the node's minimum, and leave -c alone. */
	bool by_node = (sizing->min_cpus_per_node != 0);

	(void) node;
	if ((sizing->unit != AVAIL_PER_CPU) || !request->has_added_cpus)
		return NULL;
	/* The --cpus-per-task that was typed is not shown. */
	if (request->job->bitflags & JOB_CPUS_SET)
		return xstrdup_printf(
			"It has %u CPUs of %" PRIu64 " MB %s; if it "
			"asked for fewer, Slurm added them to keep "
			"to MaxMemPerCPU=%" PRIu64,
			by_node ? sizing->min_cpus_per_node : cpus, sizing->mb,
			by_node ? "on each node" : "for each task",
			sizing->max_mb_per_cpu);
	return xstrdup_printf("About %" PRIu64 " MB per CPU is over "
			      "MaxMemPerCPU=%" PRIu64 ", so Slurm made it %u "
			      "CPUs of %" PRIu64 " MB for each task",
			      task_mb, sizing->max_mb_per_cpu, cpus,
			      sizing->mb);
}

static char *_added_cpus(const struct job_request *request,
			 const node_info_t *node)
{
	const struct avail_request *sizing = &request->sizing;
	uint64_t most = sizing->max_mb_per_cpu, cpus;

	(void) node;
	if (!most || (sizing->unit != AVAIL_PER_NODE) || (sizing->mb <= most))
		return NULL;
	cpus = (sizing->mb - 1) / most + 1;
	if (request->job->pn_min_cpus != cpus)
		return NULL;
	return xstrdup_printf("Under MaxMemPerCPU=%" PRIu64 ", %" PRIu64
			      " MB takes %" PRIu64 " CPUs on each node",
			      most, sizing->mb, cpus);
}

/* Slurm rounds on each node. Tasks that divide evenly are taken to do so. */
static char *_whole_cores(const struct job_request *request,
			  const node_info_t *node)
{
	const struct avail_request *sizing = &request->sizing;
	uint32_t nodes =
		(request->tasks % request->min_nodes) ? 1 : request->min_nodes;
	uint64_t asked = avail_max(
		avail_mul(request->tasks / nodes, sizing->cpus_per_task),
		sizing->min_cpus_per_node);
	uint64_t counted;
	uint32_t threads;

	if (!node || !sizing->whole_cores || sizing->whole_node)
		return NULL;
	threads = job_request_share(request, node).cpus_per_core;
	if ((threads < 2) || !(asked % threads))
		return NULL;
	counted = avail_add(asked, threads - (asked % threads));
	return xstrdup_printf("A core has %u threads and is allocated whole, "
			      "so %" PRIu64 " CPU%s as %" PRIu64 "%s",
			      threads, asked,
			      (asked == 1) ? " counts" : "s count", counted,
			      (nodes > 1) ? " on each node" : "");
}

static step_t *const steps[] = { _default_memory, _split_memory, _added_cpus,
				 _whole_cores };

void limits_print_derivation(const struct job_request *request,
			     const node_info_t *node)
{
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		char *step = steps[i](request, node);

		if (step)
			text_line("Request:   %s.", step);
		xfree(step);
	}
}

void limits_add_derivation(const struct job_request *request,
			   const node_info_t *node, json_object *parent)
{
	json_object *array = jsonout_array(parent, "request_steps");

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		char *step = steps[i](request, node);

		if (step)
			jsonout_take(array, NULL, step);
	}
}
