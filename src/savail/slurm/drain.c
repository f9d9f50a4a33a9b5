/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Taking a node out of service while its memory is gone. */

#include "slurm/drain.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "slurm/controller.h"
#include "slurm/node.h"
#include "util/exit_status.h"
#include "util/jsonout.h"

#define STATE_DIR "/run/savail"
#define STATE_VERSION 1

#define REASON(available, usable)                                          \
	"savail: MemAvailable " available " MB is short of " usable " MB " \
	"usable"

#define BUSY_REASON(available, jobs, usable)                        \
	"savail: MemAvailable " available " MB and the jobs' " jobs \
	" MB are short of " usable " MB usable"
#define NUMBER "+([0-9])"

/* What an administrator or Slurm adds when they want the node out too. */
#define OTHER_CAUSES                                                        \
	(NODE_STATE_FAIL | NODE_STATE_INVALID_REG | NODE_STATE_POWER_DOWN | \
	 NODE_STATE_REBOOT_REQUESTED | NODE_STATE_REBOOT_ISSUED)

bool drain_is_ours(const node_info_t *node)
{
	return IS_NODE_DRAIN(node) && node->reason &&
	       (!fnmatch(REASON(NUMBER, NUMBER), node->reason, FNM_EXTMATCH) ||
		!fnmatch(BUSY_REASON(NUMBER, NUMBER, NUMBER), node->reason,
			 FNM_EXTMATCH));
}

bool drain_is_for_real_memory(const node_info_t *node)
{
	/* A reason may outlast the resume, until slurmd registers. */
	return (IS_NODE_DRAIN(node) || IS_NODE_DOWN(node)) &&
	       xstrstr(node->reason, "Low RealMemory");
}

static bool _is_out_for_another_cause(const node_info_t *node)
{
	return IS_NODE_DOWN(node) || (node->node_state & OTHER_CAUSES) ||
	       (IS_NODE_DRAIN(node) && !drain_is_ours(node));
}

/* A missing, damaged or foreign file counts as zero, which only delays. */
static unsigned int _load_count(const char *path)
{
	json_object *state = json_object_from_file(path);
	int version =
		json_object_get_int(json_object_object_get(state, "version"));
	int count = json_object_get_int(
		json_object_object_get(state, "short_probes"));

	json_object_put(state);
	return ((version == STATE_VERSION) && (count > 0)) ? count : 0;
}

static void _save_count(const char *path, unsigned int count)
{
	json_object *state = jsonout_new();

	jsonout_number(state, "version", STATE_VERSION);
	jsonout_number(state, "short_probes", count);
	if ((mkdir(STATE_DIR, 0755) && (errno != EEXIST)) ||
	    json_object_to_file(path, state))
		die("--drain cannot write %s: %s", path, strerror(errno));
	json_object_put(state);
}

static void _set_state(const node_info_t *node, uint32_t state, char *reason)
{
	update_node_msg_t update;

	slurm_init_update_node_msg(&update);
	update.node_names = node->name;
	update.node_state = state;
	update.reason = reason;
	if (slurm_update_node(&update))
		controller_fail(reason ? "drain the node" : "resume the node");
}

static char *_reason(const node_info_t *node,
		     const struct drain_evidence *evidence)
{
	if (evidence->jobs_mb)
		return xstrdup_printf(
			BUSY_REASON("%" PRIu64, "%" PRIu64, "%" PRIu64),
			evidence->available_mb, evidence->jobs_mb,
			node_usable_mb(node));
	return xstrdup_printf(REASON("%" PRIu64, "%" PRIu64),
			      evidence->available_mb, node_usable_mb(node));
}

struct drain_result drain_update(const node_info_t *node,
				 const struct drain_evidence *evidence,
				 unsigned int probes_needed)
{
	char *path = xstrdup_printf(STATE_DIR "/%s.json", node->name);
	char *reason = _reason(node, evidence);
	enum drain_action action = DRAIN_NONE;
	unsigned int count = 0, kept = 0;

	if (_is_out_for_another_cause(node)) {
		action = DRAIN_FOREIGN;
	} else if (drain_is_ours(node)) {
		action = (evidence->measured && !evidence->lost_mb) ?
				 DRAIN_RESUMED :
				 DRAIN_KEPT;
	} else if (!evidence->measured) {
		kept = _load_count(path); /* nothing says that it is back */
	} else if (evidence->lost_mb) {
		count = _load_count(path) + 1;
		action = (count < probes_needed) ? DRAIN_COUNTING :
						   DRAIN_DRAINED;
	}

	/* After a drain, a resume by hand is given the full count again. */
	_save_count(path, (action == DRAIN_COUNTING) ? count : kept);
	if (action == DRAIN_DRAINED)
		_set_state(node, NODE_STATE_DRAIN, reason);
	/* NODE_RESUME would also undo a DOWN set just now. */
	if (action == DRAIN_RESUMED)
		_set_state(node, NODE_STATE_UNDRAIN, NULL);
	xfree(reason);
	xfree(path);
	return (struct drain_result){ action, count };
}
