/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The reservations that keep a pending job off nodes. */

#include "fit/reservations.h"

#include <stdlib.h>
#include <time.h>

#include "slurm/controller.h"
#include "util/words.h"

#define SECONDS_PER_MINUTE 60

const reserve_info_msg_t *reserved_load(void)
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

struct booking reserved_booking(const reserve_info_msg_t *reservations,
				const job_info_t *job)
{
	struct booking booking = { 0 };

	for (uint32_t i = 0; i < reservations->record_count; i++) {
		const reserve_info_t *one = &reservations->reservation_array[i];

		if (!_is_own(job, one))
			continue;
		booking.confined |= !(one->flags & (RESERVE_FLAG_FLEX |
						    RESERVE_FLAG_ANY_NODES));
		booking.begun |= (one->start_time <= time(NULL));
	}
	return booking;
}

static bool _overlaps(const struct demand *demand,
		      const reserve_info_t *reservation)
{
	const job_info_t *job = demand->job;
	time_t minutes = job->time_min ? job->time_min : job->time_limit;
	time_t now = time(NULL);

	if (minutes == NO_VAL)
		minutes = demand->partition->max_time;
	return (reservation->end_time > now) &&
	       (reservation->start_time <= now + minutes * SECONDS_PER_MINUTE);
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

static void _close(const struct survey *survey,
		   const reserve_info_t *reservation, struct reserved *nodes)
{
	uint32_t next = 0;

	for_each_index(index, reservation->node_inx) {
		const node_info_t *node = survey_node(survey, index);
		uint32_t cores = _next_cores(reservation, node, &next);

		if (!node || nodes[index].closed)
			continue;
		nodes[index].by = reservation;
		nodes[index].cores += cores;
		nodes[index].closed = !cores;
	}
}

/* A job runs in one of its reservations, so the largest share counts. */
static void _open(const struct survey *survey,
		  const reserve_info_t *reservation, bool confined,
		  struct reserved *nodes)
{
	uint32_t next = 0;

	for_each_index(index, reservation->node_inx) {
		const node_info_t *node = survey_node(survey, index);
		uint32_t cores = _next_cores(reservation, node, &next);

		if (!node)
			continue;
		if (!confined || !cores)
			nodes[index] = (struct reserved){ 0 };
		else if (nodes[index].closed || nodes[index].booked_cores)
			nodes[index] = (struct reserved){
				.booked_cores =
					MAX(cores, nodes[index].booked_cores)
			};
	}
}

struct reserved *reserved_nodes(const struct survey *survey,
				const reserve_info_msg_t *reservations,
				const struct demand *demand)
{
	uint32_t count = survey->nodes->record_count;
	struct reserved *nodes = xcalloc(count + 1, sizeof(*nodes));
	const reserve_info_t *first = reservations->reservation_array;
	const reserve_info_t *end = first + reservations->record_count;
	bool confined = reserved_booking(reservations, demand->job).confined;

	for (const reserve_info_t *one = first; one < end; one++) {
		if (!_is_own(demand->job, one) && _overlaps(demand, one))
			_close(survey, one, nodes);
	}

	for (uint32_t i = 0; i < count; i++) {
		const node_info_t *node = survey_node(survey, i);

		if (confined)
			nodes[i] = (struct reserved){ .closed = true };
		else if (node && !nodes[i].by &&
			 (node->node_state & NODE_STATE_RES))
			nodes[i].closed = true; /* under PrivateData */
	}

	for (const reserve_info_t *one = first; one < end; one++) {
		if (_is_own(demand->job, one))
			_open(survey, one, confined, nodes);
	}
	return nodes;
}
