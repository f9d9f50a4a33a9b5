/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A thread for the work that no call from Slurm gives us the chance to do. */

#include <pthread.h>

#include "slurm/compat.h"
#include "slurm/upkeep.h"

/*
 * The mutex guards the three flags. Its holder never waits for one of Slurm's
 * locks.
 */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t wake = PTHREAD_COND_INITIALIZER;
static bool running, requested, stopping;

static pthread_t thread;
static const upkeep_t *upkeep;

/* Wait for a second, or for a request. False once it is time to stop. */
static bool _rest(bool *was_requested)
{
	struct timespec until;
	bool go_on;

	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_sec++;
	pthread_mutex_lock(&mutex);
	if (!requested && !stopping)
		pthread_cond_timedwait(&wake, &mutex, &until);
	*was_requested = requested;
	requested = false;
	go_on = !stopping;
	pthread_mutex_unlock(&mutex);
	return go_on;
}

/* A controller frees its records as it stops, or hands over to the primary. */
static bool _records_exist(void)
{
	return !slurmctld_config.shutdown_time && part_list && job_list;
}

static bool _is_due(void)
{
	slurmctld_lock_t locks = { .conf = READ_LOCK, .part = READ_LOCK };
	bool due;

	lock_slurmctld(locks);
	due = _records_exist() && upkeep->is_due();
	unlock_slurmctld(locks);
	return due;
}

static void _run(void)
{
	slurmctld_lock_t locks = { .conf = READ_LOCK,
				   .job = WRITE_LOCK,
				   .part = WRITE_LOCK };

	lock_slurmctld(locks);
	if (_records_exist())
		upkeep->run();
	unlock_slurmctld(locks);
}

static void *_keep_up(void *unused)
{
	bool was_requested;

	while (_rest(&was_requested))
		if (was_requested || _is_due())
			_run();
	return unused;
}

extern void upkeep_start(const upkeep_t *work)
{
	pthread_mutex_lock(&mutex);
	if (!running) {
		upkeep = work;
		stopping = false;
		running = !pthread_create(&thread, NULL, _keep_up, NULL);
		if (!running)
			error("%s: cannot start the thread that looks after MaxMemPerNode",
			      plugin_type);
	}
	pthread_mutex_unlock(&mutex);
}

extern void upkeep_request(void)
{
	pthread_mutex_lock(&mutex);
	requested = true;
	pthread_cond_signal(&wake);
	pthread_mutex_unlock(&mutex);
}

extern void upkeep_stop(void)
{
	bool was_running;

	pthread_mutex_lock(&mutex);
	was_running = running;
	running = false;
	stopping = true;
	pthread_cond_signal(&wake);
	pthread_mutex_unlock(&mutex);
	if (was_running)
		pthread_join(thread, NULL);
}
