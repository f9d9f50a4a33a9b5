/* SPDX-License-Identifier: GPL-2.0-or-later */
/* savail probe: measure this machine, and set it against its configuration. */

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "avail_loss.h"
#include "cmd/probe/hardware.h"
#include "cmd/probe/judge.h"
#include "cmd/probe/loss.h"
#include "cmd/probe/print.h"
#include "slurm/controller.h"
#include "slurm/node.h"
#include "slurm/node_extra.h"
#include "util/command.h"

#define MAX_PROBES 1000000

static struct {
	const char *node;
	const char *meminfo;
	const char *tolerance;
	const char *probes;
	bool publish;
	bool if_changed;
	bool drain;
} given = { .meminfo = "/proc/meminfo", .tolerance = "10%", .probes = "3" };

static uint64_t _tolerance_mb(const char *text, uint64_t usable_mb)
{
	char *suffix;
	uint64_t number = strtoull(text, &suffix, 10);
	uint64_t unit = suffix_mult(*suffix ? suffix : "M");

	if (isdigit((unsigned char) *text) && (strlen(suffix) <= 1)) {
		if (unit != NO_VAL64)
			return avail_mul(number, unit >> 10) >> 10;
		if ((*suffix == '%') && (number <= 100))
			return avail_mul(usable_mb, number) / 100;
	}
	die("--tolerance needs a size such as 2G, or a percentage such as "
	    "10%%, not \"%s\"",
	    text);
}

/* The NodeName of this host, as slurmd would find it. */
static char *_own_node_name(const char *host)
{
	const char *told = getenv("SLURMD_NODENAME");
	char *name = (told && *told) ? xstrdup(told) : NULL;
	char *short_host = xstrndup(host, strcspn(host, "."));

	if (!name)
		name = slurm_conf_get_nodename(short_host);
	if (!name)
		name = slurm_conf_get_nodename(host);
	if (!name) /* a dynamic node is not in slurm.conf */
		name = xstrdup(short_host);
	xfree(short_host);
	return name;
}

static void _publish(struct probe *probe)
{
	const struct drain_evidence *evidence = &probe->evidence;
	const struct node_extra reading = {
		.time = (uint64_t) time(NULL),
		.available_mb = evidence->available_mb,
		.is_short = evidence->lost_mb > 0,
		.has_loss = evidence->measured,
		.lost_mb = evidence->lost_mb,
		.usable_mb = node_usable_mb(probe->node) - evidence->lost_mb,
	};
	const char *obstacle;
	update_node_msg_t update;

	slurm_init_update_node_msg(&update);
	update.node_names = probe->node->name;
	update.extra =
		node_extra_merge(probe->node->extra, &reading, &obstacle);
	if (!update.extra) {
		struct finding *finding =
			findings_add(&probe->findings, "extra-left-alone",
				     SEVERITY_NONE, NULL,
				     "The node's Extra %s, so it was left "
				     "alone and nothing was published.",
				     obstacle);

		finding->advice = "Change or clear Extra, or probe without "
				  "--publish.";
		return;
	}
	probe->unchanged = given.if_changed &&
			   node_extra_is_current(probe->node, &reading);
	probe->published = !probe->unchanged;
	if (probe->published && slurm_update_node(&update))
		controller_fail("publish in the node's Extra");
	if (strlen(update.extra) > AVAIL_EXTRA_MAX_BYTES)
		findings_add(
			&probe->findings, "extra-too-long", SEVERITY_NONE, NULL,
			"The node's Extra has %zu bytes. A reading is not looked for in more than %d, so no loss counts.",
			strlen(update.extra), AVAIL_EXTRA_MAX_BYTES)
			->advice = "Shorten Extra.";
	xfree(update.extra);
}

static enum exit_status _run(const struct invocation *invocation)
{
	static char host[HOST_NAME_MAX + 1];
	static struct probe probe = { .host = host };

	(void) _tolerance_mb(given.tolerance, 0); /* refuse a bad one early */
	probe.probes_needed =
		command_number("probes", given.probes, 1, MAX_PROBES);
	if (given.if_changed && !given.publish)
		die("--if-changed needs --publish");
	if (gethostname(host, sizeof(host)))
		die("cannot get this host's name: %s", strerror(errno));
	controller_read_conf();
	if (!given.node)
		given.node = _own_node_name(host);
	probe.node = controller_node(given.node)->node_array;
	probe_read_hardware(&probe);
	probe.tolerance_mb =
		_tolerance_mb(given.tolerance, node_usable_mb(probe.node));
	probe_measure_loss(&probe, given.meminfo);
	probe_judge(&probe);

	probe.drain_asked = given.drain;
	if (given.drain)
		probe.drain = drain_update(probe.node, &probe.evidence,
					   probe.probes_needed);
	if (given.publish)
		_publish(&probe);

	if (invocation->json)
		probe_print_json(&probe);
	else
		probe_print_text(&probe);
	return probe.findings.count ? EXIT_FINDINGS : EXIT_FINE;
}

static const struct command_option options[] = {
	{ "node", 'n', "NAME", "this machine's NodeName",
	  .value = &given.node },
	{ "publish", .help = "merge the reading into the node's Extra",
	  .flag = &given.publish },
	{ "if-changed",
	  .help = "publish only a change, or to renew the reading",
	  .flag = &given.if_changed },
	{ "drain", .help = "drain the node while its memory is gone",
	  .flag = &given.drain },
	{ "tolerance", 0, "SIZE", "how much may be missing, as 2G or 5% (10%)",
	  .value = &given.tolerance },
	{ "probes", 0, "COUNT", "short probes in a row before a drain (3)",
	  .value = &given.probes },
	{ "meminfo", 0, "FILE", "read FILE in place of /proc/meminfo",
	  .value = &given.meminfo },
	{ 0 },
};

const struct command probe_command = {
	.name = "probe",
	.summary = "measure this node against its configuration",
	.description = "Measure the memory and CPUs of this machine, and set "
		       "them against the node's\n"
		       "configuration. Page cache counts as available. "
		       "--publish and --drain need root.\n",
	.examples =
		"  savail probe                    why this node has \"Low "
		"RealMemory\"\n"
		"  savail probe --publish          show MemAvailable in "
		"\"savail nodes\"\n"
		"  savail probe --drain            drain it while memory is lost\n",
	.options = options,
	.run = _run,
};
