/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The reservations that keep a pending job off nodes. */

#include "model/reservations.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "slurm/controller.h"
#include "words.h"

#define SECONDS_PER_MINUTE 60

const reserve_info_msg_t *reservations_load(void)
{
	reserve_info_msg_t *reservations = NULL;

	controller_connect();
	if (slurm_load_reservations(0, &reservations))
		controller_fail("load the reservations");
	return reservations;
}

static bool _is_own(const job_info_t *job, const reserve_info_t *reservation)
{
	return words_have(job->resv_name, reservation->name);
}

struct own_reservations reservations_own(const reserve_info_msg_t *reservations,
					 const job_info_t *job)
{
	struct own_reservations own = { 0 };

	for (uint32_t i = 0; i < reservations->record_count; i++) {
		const reserve_info_t *one = &reservations->reservation_array[i];

		if (!_is_own(job, one))
			continue;
		own.confined |= !(one->flags &
				  (RESERVE_FLAG_FLEX | RESERVE_FLAG_ANY_NODES));
		own.begun |= (one->start_time <= time(NULL));
	}
	return own;
}

time_t reservations_job_end(const struct job_request *request)
{
	const job_info_t *job = request->job;
	time_t minutes = job->time_min ? job->time_min : job->time_limit;

	if (minutes == NO_VAL)
		minutes = request->partition->max_time;
	return time(NULL) + minutes * SECONDS_PER_MINUTE;
}

bool reservations_may_be_hidden(const struct cluster_state *cluster)
{
	return (cluster->config->private_data & PRIVATE_DATA_RESERVATIONS) &&
	       getuid() && (getuid() != cluster->config->slurm_user_id);
}

static bool _overlaps(const struct job_request *request,
		      const reserve_info_t *reservation)
{
	return (reservation->end_time > time(NULL)) &&
	       (reservation->start_time <= reservations_job_end(request));
}

/* The length of a list such as "0-3,8". */
static uint32_t _count_cores(const char *ids)
{
	uint32_t count = 0;
	char *end;

	for (; ids && *ids; ids = *end ? (end + 1) : NULL) {
		uint32_t first = strtoul(ids, &end, 10);

		count += 1 + ((*end == '-') ?
				      (strtoul(end + 1, &end, 10) - first) :
				      0);
	}
	return count;
}

/*
 * The node's reserved cores, or zero if it is reserved whole. core_spec is in
 * the order of the nodes, so call this for each in turn, with *next at zero
 * for the first.
 */
static uint32_t _next_cores(const reserve_info_t *reservation,
			    const node_info_t *node, uint32_t *next)
{
	if (!node || (*next >= reservation->core_spec_cnt) ||
	    (xstrcmp(reservation->core_spec[*next].node_name, node->name) != 0))
		return 0;
	return _count_cores(reservation->core_spec[(*next)++].core_id);
}

static void _close(const struct cluster_state *cluster,
		   const reserve_info_t *reservation, struct reserved *nodes)
{
	uint32_t next = 0;

	for_each_index(index, reservation->node_inx) {
		const node_info_t *node = cluster_node(cluster, index);
		uint32_t cores = _next_cores(reservation, node, &next);

		if (!node || nodes[index].closed)
			continue;
		nodes[index].by = reservation;
		nodes[index].cores += cores;
		nodes[index].closed = !cores;
	}
}

/* A job runs in one of its reservations, so the largest share counts. */
static void _open(const struct cluster_state *cluster,
		  const reserve_info_t *reservation, bool confined,
		  struct reserved *nodes)
{
	uint32_t next = 0;

	for_each_index(index, reservation->node_inx) {
		const node_info_t *node = cluster_node(cluster, index);
		uint32_t cores = _next_cores(reservation, node, &next);

		if (!node)
			continue;
		if (!confined || !cores)
			nodes[index] = (struct reserved){ 0 };
		else if (nodes[index].closed || nodes[index].own_cores)
			nodes[index] = (struct reserved){
				.own_cores = MAX(cores, nodes[index].own_cores)
			};
	}
}

struct reserved *reservations_by_node(const struct cluster_state *cluster,
				      const reserve_info_msg_t *reservations,
				      const struct job_request *request)
{
	uint32_t count = cluster->nodes->record_count;
	struct reserved *nodes = xcalloc(count + 1, sizeof(*nodes));
	const reserve_info_t *first = reservations->reservation_array;
	const reserve_info_t *end = first + reservations->record_count;
	bool confined = reservations_own(reservations, request->job).confined;

	for (const reserve_info_t *one = first; one < end; one++) {
		if (!_is_own(request->job, one) && _overlaps(request, one))
			_close(cluster, one, nodes);
	}

	for (uint32_t i = 0; i < count; i++) {
		const node_info_t *node = cluster_node(cluster, i);

		if (confined)
			nodes[i] = (struct reserved){ .closed = true };
		else if (node && !nodes[i].by &&
			 (node->node_state & NODE_STATE_RES))
			nodes[i].closed = true; /* under PrivateData */
	}

	for (const reserve_info_t *one = first; one < end; one++) {
		if (_is_own(request->job, one))
			_open(cluster, one, confined, nodes);
	}
	return nodes;
}
