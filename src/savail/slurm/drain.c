/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Taking a node out of service while its memory is gone. */

#include "slurm/drain.h"

#include <errno.h>
#include <inttypes.h>
#include <regex.h>
#include <sys/stat.h>

#include "slurm/controller.h"
#include "util/jsonout.h"
#include "slurm/node.h"
#include "util/status.h"

#define STATE_DIR "/run/savail"
#define STATE_VERSION 1

#define REASON(available, usable)                                          \
	"savail: MemAvailable " available " MB is short of " usable " MB " \
	"usable"

/* What an administrator or Slurm adds when they want the node out too. */
#define OTHER_CAUSES                                                        \
	(NODE_STATE_FAIL | NODE_STATE_INVALID_REG | NODE_STATE_POWER_DOWN | \
	 NODE_STATE_REBOOT_REQUESTED | NODE_STATE_REBOOT_ISSUED)

bool drain_is_ours(const node_info_t *node)
{
	static regex_t pattern;
	static bool compiled;

	if (!compiled && regcomp(&pattern, "^" REASON("[0-9]+", "[0-9]+") "$",
				 REG_EXTENDED | REG_NOSUB))
		die("out of memory");
	compiled = true;
	return IS_NODE_DRAIN(node) && node->reason &&
	       !regexec(&pattern, node->reason, 0, NULL, 0);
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

static struct drain_result _decide(const node_info_t *node,
				   const struct drain_evidence *evidence,
				   unsigned int earlier, unsigned int needed)
{
	struct drain_result result = { DRAIN_NONE, 0 };

	if (_is_out_for_another_cause(node)) {
		result.action = DRAIN_FOREIGN;
	} else if (drain_is_ours(node)) {
		result.action = evidence->enough ? DRAIN_RESUMED : DRAIN_KEPT;
	} else if (evidence->is_short) {
		result.short_probes = earlier + 1;
		result.action = (result.short_probes < needed) ?
					DRAIN_COUNTING :
					DRAIN_DRAINED;
	}
	return result;
}

struct drain_result drain_update(const node_info_t *node,
				 const struct drain_evidence *evidence,
				 unsigned int probes_needed)
{
	char *path = xstrdup_printf(STATE_DIR "/%s.json", node->name);
	struct drain_result result =
		_decide(node, evidence, _load_count(path), probes_needed);

	/* After a drain, a resume by hand is given the full count again. */
	_save_count(path, (result.action == DRAIN_COUNTING) ?
				  result.short_probes :
				  0);
	xfree(path);

	if (result.action == DRAIN_DRAINED) {
		char *reason = xstrdup_printf(REASON("%" PRIu64, "%" PRIu64),
					      evidence->available_mb,
					      node_usable_mb(node));

		_set_state(node, NODE_STATE_DRAIN, reason);
		xfree(reason);
	} else if (result.action == DRAIN_RESUMED) {
		/* NODE_RESUME would also undo a DOWN set just now. */
		_set_state(node, NODE_STATE_UNDRAIN, NULL);
	}
	return result;
}
