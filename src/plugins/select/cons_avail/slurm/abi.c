/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Do the headers that we were built with describe the running controller? */

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>

#include "slurm/abi.h"
#include "slurm/cons_tres.h"
#include "slurm/version.h"

#define MISMATCH \
	"%s was built against headers that do not match this slurmctld: its %s differs."
#define CURE \
	" Rebuild it with ./configure --with-slurm-source=DIR, where DIR is the very source, with its patches, that this Slurm was built from."

/* A pointer is followed only after the record that holds it has passed. */
#define WRONG_SIZE(record) ((record) && (xsize(record) != sizeof(*(record))))

static bool started;
static atomic_bool mismatched; /* read under no lock for the configuration */
static bool job_id_checked;

static const char *_check_configuration(void)
{
	const ElfW(Sym) *symbol = NULL;
	Dl_info info;

	if (dladdr1(&slurm_conf, &info, (void **) &symbol, RTLD_DL_SYMENT) &&
	    symbol && (symbol->st_size != sizeof(slurm_conf)))
		return "slurm_conf";
	return NULL;
}

static const char *_check_resources(void)
{
	job_resources_t *resources = create_job_resources();
	bool wrong = WRONG_SIZE(resources);

	free_job_resources(&resources);
	return wrong ? "job resources record" : NULL;
}

static const char *_check_gres(list_t *list, size_t size)
{
	gres_state_t *gres = list ? list_peek(list) : NULL;

	if (WRONG_SIZE(gres) ||
	    (gres && gres->gres_data && (xsize(gres->gres_data) != size)))
		return "GRES record";
	return NULL;
}

static const char *_check_nodes(void)
{
	const char *wrong = NULL;

	for (int i = 0; !wrong && (i < node_record_count); i++) {
		node_record_t *node = node_record_table_ptr[i];

		if (!node)
			continue;
		if (WRONG_SIZE(node) || (node->magic != NODE_MAGIC) ||
		    ((int) node->index != i))
			return "node record";
		wrong = _check_gres(node->gres_list, sizeof(gres_node_state_t));
	}
	return wrong;
}

static const char *_check_partitions(void)
{
	part_record_t *part = part_list ? list_peek(part_list) : NULL;

	if (WRONG_SIZE(part) || (part && (part->magic != PART_MAGIC)))
		return "partition record";
	return NULL;
}

static const char *_check_usage_tables(void)
{
	node_use_record_t *usage = *cons_tres.node_usage;

	if (usage && (xsize(usage) != (node_record_count * sizeof(*usage))))
		return "node usage record";
	if (WRONG_SIZE(*cons_tres.partitions))
		return "partition usage record";
	return NULL;
}

static const char *_check_job(job_record_t *job)
{
	if (!job)
		return NULL;
	if (WRONG_SIZE(job) || (job->magic != JOB_MAGIC))
		return "job record";
	/*
	 * Check this once. Skip a job that is ending, as it may have left the
	 * table.
	 */
	if (!job_id_checked && job->job_id && (job->job_id != NO_VAL)) {
		job_id_checked = true;
		if (find_job_record(job->job_id) != job)
			return "job record";
	}
	if (WRONG_SIZE(job->details) ||
	    (job->details && WRONG_SIZE(job->details->mc_ptr)))
		return "job details record";
	return _check_gres(job->gres_list_req, sizeof(gres_job_state_t));
}

static void _report(const char *wrong)
{
	if (!wrong)
		return;
	if (!started)
		fatal(MISMATCH CURE
		      " Until then, use SelectType=select/cons_tres.",
		      plugin_type, wrong);
	error(MISMATCH " From now on it only forwards to cons_tres." CURE,
	      plugin_type, wrong);
	mismatched = true;
}

static void _report_stale(void)
{
	char *versions = version_describe();

	error("%s NEEDS A REBUILD: version " PACKAGE_VERSION
	      " is stale, as it was %s. It only forwards to cons_tres, so none of its rules on memory and exclusivity is in force. Rebuild it from this Slurm's source, restart slurmctld, and run \"savail check\".",
	      plugin_type, versions);
	xfree(versions);
}

extern bool abi_check_cluster(void)
{
	const char *wrong;

	if (version_is_stale())
		_report_stale();
	if (abi_matches() &&
	    ((wrong = _check_configuration()) || (wrong = _check_resources()) ||
	     (wrong = _check_nodes()) || (wrong = _check_partitions()) ||
	     (wrong = _check_usage_tables()) ||
	     (wrong = _check_job(job_list ? list_peek(job_list) : NULL))))
		_report(wrong);
	started = true;
	return abi_matches();
}

extern bool abi_matches(void)
{
	return !mismatched && !version_is_stale();
}

extern bool abi_matches_job(job_record_t *job)
{
	if (abi_matches())
		_report(_check_job(job));
	return abi_matches();
}

/*
 * A wrapper, because taking the address of Slurm's function would bind it at
 * load time, and client commands lack it.
 */
static void _free_pair(void *pair)
{
	destroy_config_key_pair(pair);
}

extern void abi_show_mismatch(list_t **pairs)
{
	config_key_pair_t *pair;

	if (abi_matches())
		return;
	pair = xmalloc(sizeof(*pair));
	pair->name = xstrdup(RELEASE_FORWARDING_KEY);
	pair->value = version_is_stale() ?
			      version_describe() :
			      xstrdup("built from another Slurm's headers");
	if (!*pairs)
		*pairs = list_create(_free_pair);
	list_append(*pairs, pair);
}
