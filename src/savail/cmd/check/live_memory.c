/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The findings about lost memory, which counts only with fresh readings. */

#include "avail_loss.h"
#include "avail_options.h"
#include "cmd/check/rules.h"
#include "slurm/lost_memory.h"
#include "slurm/node_extra.h"
#include "util/hosts.h"

#define INTERVAL_SECONDS (AVAIL_LOSS_MAX_AGE_SECONDS / 3)

static bool _renews_in_time(unsigned int seconds)
{
	return seconds && (seconds <= (2 * INTERVAL_SECONDS));
}

/* A site's own script may call savail; a live cluster shows whether it does. */
static bool _any_reading(const struct model *model)
{
	struct avail_reading reading;

	for (uint32_t i = 0; i < model->nodes.record_count; i++)
		if (avail_reading_parse(model->nodes.node_array[i].extra,
					&reading))
			return true;
	return false;
}

static void _report_unpublished(struct findings *findings,
				const struct model *model)
{
	const char *program = model->conf->health_check_program;
	struct finding *finding;

	finding = findings_add(
		findings, "live-memory-unpublished", SEVERITY_NOTE, NULL,
		"cons_avail_live_memory does nothing unless each node runs "
		"\"savail probe --publish\", and HealthCheckProgram is %s.",
		program ? "not " HEALTH_CHECK : "not set");
	finding_cure(finding,
		     program ? "Have your program call " HEALTH_CHECK
			       ", or set" :
			       "Set",
		     "HealthCheckProgram=%s", PKGLIBEXECDIR "/" HEALTH_CHECK);
	if (!program && !_renews_in_time(model->conf->health_check_interval))
		xstrfmtcat(finding->cure, " HealthCheckInterval=%d",
			   INTERVAL_SECONDS);
}

static void _check_interval(struct findings *findings,
			    const struct model *model)
{
	unsigned int seconds = model->conf->health_check_interval;
	struct finding *finding;

	if (_renews_in_time(seconds))
		return;
	finding = findings_add(
		findings, "live-memory-interval", SEVERITY_NOTE, NULL,
		"A node's lost memory counts for %d seconds, "
		"and HealthCheckInterval=%u may not renew it in time.",
		AVAIL_LOSS_MAX_AGE_SECONDS, seconds);
	finding_cure(finding, "Probe more often", "HealthCheckInterval=%d",
		     INTERVAL_SECONDS);
}

static void _check_states(struct findings *findings, const struct model *model)
{
	const unsigned int all = HEALTH_CHECK_NODE_IDLE |
				 HEALTH_CHECK_NODE_ALLOC |
				 HEALTH_CHECK_NODE_MIXED;
	struct finding *finding;

	if ((model->conf->health_check_node_state & all) == all)
		return;
	finding = findings_add(
		findings, "live-memory-node-state", SEVERITY_NOTE, NULL,
		"HealthCheckNodeState leaves out some nodes, whose lost memory "
		"the scheduler will miss.");
	finding_cure(finding, "Probe nodes in every state",
		     "HealthCheckNodeState=ANY");
}

static void _check_readings(struct findings *findings,
			    const struct model *model)
{
	bool expected =
		xstrstr(model->conf->health_check_program, HEALTH_CHECK);
	hostlist_ptr hosts = hosts_new(NULL);
	struct finding *finding;

	for (uint32_t i = 0; i < model->nodes.record_count; i++) {
		const node_info_t *node = &model->nodes.node_array[i];

		if (node->name &&
		    node_extra_is_overdue(node, expected, time(NULL)))
			slurm_hostlist_push_host(hosts, node->name);
	}
	if (!slurm_hostlist_count(hosts)) {
		slurm_hostlist_destroy(hosts);
		return;
	}
	finding = findings_add(
		findings, "reading-old", SEVERITY_WARNING, NULL,
		"These nodes have published no reading for over a day, so memory that they have lost since does not count. A working health check renews it four times a day.");
	finding->nodes = hosts_fold(hosts);
	finding_cure(
		finding,
		"Mend HealthCheckProgram. To see what fails, run there as root",
		"savail probe --publish");
}

void check_live_memory(struct findings *findings, const struct model *model)
{
	const slurm_conf_t *conf = model->conf;
	enum avail_live_memory option =
		avail_options_parse(conf->sched_params, NULL, NULL).live_memory;

	_check_readings(findings, model);
	if (!model_selects(model, "avail") || (option == AVAIL_LIVE_OFF))
		return;
	if (!xstrstr(conf->health_check_program, HEALTH_CHECK) &&
	    !_any_reading(model)) {
		/* A site need not publish, unless it says that it means to. */
		if (option == AVAIL_LIVE_BY_DEFAULT)
			return;
		_report_unpublished(findings, model);
	}
	if (conf->health_check_program) {
		_check_interval(findings, model);
		_check_states(findings, model);
	}
}
