/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Sends jobs one by one, as sbatch would, without a process for each.
 *
 *   client submit FILE   queue each job of the file
 *   client hold FILE     allocate each at once, and leave it running
 *   client churn FILE    allocate each at once, and end it a little later
 *
 * A line is: QOS, nodes, tasks, exclusive, MB per CPU, minutes, tasks per node,
 * MB per node, partition, GRES, required nodes, excluded nodes. Zero leaves a
 * number unsaid, and - a word.
 */

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <slurm/slurm_version.h>

#define CHURN_RUNNING 8
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 11, 0)
#define GRES_PREFIX "gres/"
#else
#define GRES_PREFIX "gres:"
#endif

static void _check(int rc, const char *what)
{
	if (!rc)
		return;
	slurm_perror(what);
	exit(EXIT_FAILURE);
}

static char *_next_word(char **line)
{
	char *word = strsep(line, " \n");

	if (!word || !*word)
		errx(EXIT_FAILURE, "a job's line is too short");
	return strcmp(word, "-") ? word : NULL;
}

static uint32_t _next_number(char **line)
{
	const char *word = _next_word(line);

	return word ? strtoul(word, NULL, 10) : 0;
}

/* The job points into the line, and into a buffer that the next call reuses. */
static void _describe(job_desc_msg_t *job, char *line)
{
	static char tres[BUFSIZ];
	char *qos = _next_word(&line), *gres;
	uint32_t nodes = _next_number(&line), tasks = _next_number(&line),
		 exclusive = _next_number(&line), mb = _next_number(&line),
		 minutes = _next_number(&line),
		 tasks_per_node = _next_number(&line),
		 mb_per_node = _next_number(&line);

	slurm_init_job_desc_msg(job);
	job->name = "benchmark";
	job->user_id = getuid();
	job->group_id = getgid();
	job->work_dir = "/";
	job->time_limit = minutes;
	job->min_nodes = job->max_nodes = job->min_cpus = nodes;
	job->qos = qos;
	job->partition = _next_word(&line);
	if ((gres = _next_word(&line))) {
		(void) snprintf(tres, sizeof(tres), GRES_PREFIX "%s", gres);
		job->tres_per_node = tres;
	}
	job->req_nodes = _next_word(&line);
	job->exc_nodes = _next_word(&line);
	if (tasks_per_node)
		job->ntasks_per_node = job->pn_min_cpus = tasks_per_node;
	if (mb_per_node)
		job->pn_min_memory = mb_per_node;
	if (tasks) {
		job->num_tasks = job->min_cpus = tasks;
		job->bitflags |= JOB_NTASKS_SET;
	}
	if (exclusive)
		job->shared = JOB_SHARED_NONE;
	if (mb)
		job->pn_min_memory = mb | MEM_PER_CPU;
}

static void _submit(job_desc_msg_t *job)
{
	char *environment[] = { "PATH=/bin", NULL };
	submit_response_msg_t *reply;

	job->script = "#!/bin/sh\n";
	job->environment = environment;
	job->env_size = 1;
	_check(slurm_submit_batch_job(job, &reply), "submit");
	job->environment = NULL;
	slurm_free_submit_response_response_msg(reply);
}

static resource_allocation_response_msg_t *_allocate(job_desc_msg_t *job)
{
	resource_allocation_response_msg_t *allocation;

	job->immediate = 1;
	_check(slurm_allocate_resources(job, &allocation), "allocate");
	return allocation;
}

static void _end(resource_allocation_response_msg_t *allocation)
{
	if (!allocation)
		return;
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 11, 0)
	_check(slurm_complete_job(&allocation->step_id, 0), "complete");
#else
	_check(slurm_complete_job(allocation->job_id, 0), "complete");
#endif
	slurm_free_resource_allocation_response_msg(allocation);
}

int main(int argc, char **argv)
{
	resource_allocation_response_msg_t *running[CHURN_RUNNING] = { NULL };
	char *line = NULL;
	size_t size = 0;
	FILE *file;

	if ((argc != 3) || !(file = fopen(argv[2], "r")))
		errx(EXIT_FAILURE, "usage: client submit|hold|churn FILE");

	slurm_init(NULL);
	for (size_t i = 0; getline(&line, &size, file) > 0; i++) {
		job_desc_msg_t job;

		_describe(&job, line);
		if (!strcmp(argv[1], "churn")) {
			_end(running[i % CHURN_RUNNING]);
			running[i % CHURN_RUNNING] = _allocate(&job);
		} else if (!strcmp(argv[1], "hold")) {
			slurm_free_resource_allocation_response_msg(
				_allocate(&job));
		} else {
			_submit(&job);
		}
	}
	for (size_t i = 0; i < CHURN_RUNNING; i++)
		_end(running[i]);
	free(line);
	return fclose(file) ? EXIT_FAILURE : EXIT_SUCCESS;
}
