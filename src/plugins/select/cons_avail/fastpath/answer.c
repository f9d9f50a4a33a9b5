/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All that cons_tres has answered, as text that can be compared and logged. */

#include "fastpath/answer.h"
#include "fastpath/few_nodes.h"
#include "slurm/gpus.h"
#include "slurm/nodes.h"

static int _add_job(void *x, void *text)
{
	xstrfmtcat(*(char **) text, " %u", ((job_record_t *) x)->job_id);
	return 0;
}

static void _add_jobs(char **text, const char *name, list_t *jobs)
{
	if (!jobs || !list_count(jobs))
		return;
	xstrfmtcat(*text, "; %s", name);
	list_for_each(jobs, _add_job, text);
}

static void _add_resources(char **text, job_record_t *job)
{
	job_resources_t *resources = job->job_resrcs;
	char *cores = bit_fmt_full(resources->core_bitmap);
	uint32_t position = 0;

	xstrfmtcat(*text, "; cores %s", cores);
	xfree(cores);
	for_each_node(index, resources->node_bitmap) {
		xstrfmtcat(*text, "; %u CPUs, %" PRIu64 " MB",
			   resources->cpus[position],
			   resources->memory_allocated[position]);
		gpus_describe_picked(job, index, text);
		position++;
	}
}

extern char *answer_describe(const job_test_t *test, int rc)
{
	char *text;

	if (rc)
		return xstrdup(slurm_strerror(rc));

	if (few_nodes_may_answer(test))
		return xstrdup_printf("%d nodes", bit_set_count(test->nodes));

	text = bitmap2node_name(test->nodes);
	if (test->mode == SELECT_MODE_WILL_RUN)
		xstrfmtcat(text, "; start %lld",
			   (long long) test->job->start_time);
	if (test->job->job_resrcs)
		_add_resources(&text, test->job);
	_add_jobs(&text, "victims", test->victims ? *test->victims : NULL);
	_add_jobs(&text, "candidates", test->candidates);
	return text;
}
