/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The memory that running jobs use. A request to a dead node cannot be
 * cancelled, so child processes make them all and are killed at a deadline.
 */

#include "slurm/live_peaks.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "avail_math.h"
#include "slurm/accounting.h"
#include "util/exit_status.h"

#define READERS 16
#define DEADLINE_MS 2000

/* Shared with the readers. */
struct board {
	atomic_size_t next;
	_Atomic uint64_t mb[LIVE_PEAKS_MOST_JOBS];
};

bool live_peaks_readable(const struct cluster_state *cluster,
			 const job_info_t *job)
{
	uid_t uid = getuid();

	if (!IS_JOB_RUNNING(job) || !accounting_gathers(cluster->config) ||
	    (uid && (uid != job->user_id) &&
	     (uid != cluster->config->slurm_user_id)))
		return false;
	for_each_index(index, job->node_inx) {
		const node_info_t *node = cluster_node(cluster, index);

		if (!node || IS_NODE_NO_RESPOND(node) ||
		    IS_NODE_POWERING_UP(node))
			return false;
	}
	return true;
}

static uint64_t _bytes(const uint64_t *usage)
{
	return (usage[TRES_ARRAY_MEM] == INFINITE64) ? 0 :
						       usage[TRES_ARRAY_MEM];
}

/* A node has the peak of its largest task, and the present use of them all. */
static int _add_node(void *x, void *arg)
{
	const jobacctinfo_t *use = ((const job_step_stat_t *) x)->jobacct;
	uint64_t *bytes = arg;

	if (use && (use->tres_count > TRES_ARRAY_MEM))
		*bytes = avail_add(*bytes,
				   avail_max(_bytes(use->tres_usage_in_max),
					     _bytes(use->tres_usage_in_tot)));
	return 0;
}

static uint64_t _read_job(const job_info_t *job)
{
	job_step_info_response_msg_t *steps = NULL;
	uint64_t bytes = 0;

	if (compat_load_steps(job->job_id, &steps))
		return 0;
	for (uint32_t i = 0; i < steps->job_step_count; i++) {
		job_step_info_t *step = &steps->job_steps[i];
		job_step_stat_response_msg_t *reply = NULL;

		if ((step->state != JOB_RUNNING) ||
		    (step->step_id.job_id != job->job_id))
			continue;
		slurm_job_step_stat(
			&step->step_id, step->nodes,
			MIN(step->start_protocol_ver, SLURM_PROTOCOL_VERSION),
			&reply);
		if (reply && reply->stats_list)
			list_for_each(reply->stats_list, _add_node, &bytes);
		slurm_job_step_stat_response_msg_free(reply);
	}
	slurm_free_job_step_info_response_msg(steps);
	return accounting_mb(bytes);
}

static _Noreturn void _run_reader(struct board *board,
				  const job_info_t *const *jobs, size_t count)
{
	size_t i;

	/* libslurm would complain of each node that does not answer. */
	if (freopen("/dev/null", "w", stderr))
		while ((i = board->next++) < count)
			board->mb[i] = _read_job(jobs[i]);
	_exit(0);
}

void live_peaks_read(const job_info_t *const *jobs, uint64_t *mb, size_t count)
{
	struct board *board = mmap(NULL, sizeof(*board), PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t readers[READERS] = { 0 };
	int ends[2]; /* hangs up when the last reader exits */

	if ((board == MAP_FAILED) || pipe(ends))
		die("cannot read the jobs' peaks: %m");
	for (size_t i = 0; i < MIN(count, READERS); i++)
		if (!(readers[i] = fork()))
			_run_reader(board, jobs, count);
	(void) close(ends[1]);
	(void) poll(&(struct pollfd){ .fd = ends[0] }, 1, DEADLINE_MS);
	(void) close(ends[0]);

	for (size_t i = 0; i < READERS; i++)
		if ((readers[i] > 0) && !kill(readers[i], SIGKILL))
			(void) waitpid(readers[i], NULL, 0);
	for (size_t i = 0; i < count; i++)
		mb[i] = board->mb[i];
	(void) munmap(board, sizeof(*board));
}
