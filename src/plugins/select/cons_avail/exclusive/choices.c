/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sparing running jobs when the newcomer has a choice of features. */

#include "constraint.h"
#include "exclusive/choices.h"
#include "memory/memory.h"
#include "slurm/job_fields.h"
#include "slurm/nodes.h"
#include "slurm/settings.h"
#include "slurm/shrink.h"

/*
 * The idle, healthy nodes that Slurm could offer now, whatever their features.
 */
static bitstr_t *_idle_nodes(const job_test_t *test)
{
	job_details_t *details = test->job->details;
	job_fields_t own = job_fields_borrow(test->job, JOB_FIELDS_PLACE);
	bitstr_t *nodes;

	/* Backfill has put only the present choice in this list. */
	details->feature_list_use = NULL;
	nodes = job_test_eligible_nodes(test);
	job_fields_restore(&own);

	bit_and(nodes, idle_node_bitmap);
	bit_and(nodes, avail_node_bitmap);
	if (bit_ffs(nodes) >= 0)
		job_test_drop_reserved(test, nodes);
	for_each_node(index, nodes) {
		node_record_t *node = node_record_table_ptr[index];

		if (node_allocated_mb(node) || IS_NODE_COMPLETING(node) ||
		    (settings_count_losses() &&
		     shrink_lost_mb(node, time(NULL))))
			bit_clear(nodes, index);
	}
	return nodes;
}

static bool _choice_fits(const job_test_t *test, bitstr_t *idle,
			 uint32_t choice)
{
	bitstr_t *nodes = bit_copy(idle);
	bool fits;

	for_each_node(index, nodes) {
		struct constraint met = constraint_test(
			test->job->details->features_use,
			node_record_table_ptr[index]->features_act);

		if (!met.allowed || !(met.parts_met & choice))
			bit_clear(nodes, index);
	}
	/* If these are on offer now, the job takes them without our help. */
	fits = !bit_super_set(nodes, test->nodes) &&
	       job_test_probe(test, nodes, memory_test);
	FREE_NULL_BITMAP(nodes);
	return fits;
}

extern bool choices_forbid_preemption(const job_test_t *test)
{
	uint32_t choices;
	bitstr_t *idle;
	bool fits = false;

	if (!test->candidates || !test->job->details->features_use)
		return false;
	choices = constraint_test(test->job->details->features_use, NULL)
			  .alternatives;
	if (!(choices & (choices - 1)))
		return false;

	idle = _idle_nodes(test);
	for (uint32_t choice = 1; choice && !fits; choice <<= 1)
		fits = (choices & choice) && _choice_fits(test, idle, choice);
	FREE_NULL_BITMAP(idle);
	return fits;
}
