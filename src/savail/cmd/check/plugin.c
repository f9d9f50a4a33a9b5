/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The findings about the plugin's name and options. */

#include <stdlib.h>

#include "avail_options.h"
#include "cmd/check/rules.h"
#include "slurm/site.h"
#include "slurm/stale.h"
#include "slurm_release.h"
#include "util/exit_status.h"

#define OTHER_NAME "select/cons_tres_avail"

struct option_audit {
	struct findings *findings;
	const char *rest; /* of SchedulerParameters, after the last bad token */
	char *kept; /* what came before, less the bad tokens */
};

/* With the cli_filter, where the plugin would be reported for lacking that. */
static void _cure_select_type(struct finding *finding,
			      const struct model *model, const char *advice,
			      bool other_name)
{
	const char *filters = model->conf->cli_filter_plugins;

	finding_cure(finding, advice, "SelectType=%s",
		     other_name ? OTHER_NAME : "select/cons_avail");
	if (release_hides_steps(SLURM_VERSION_NUMBER) &&
	    !site_has_our_filter(model->conf))
		xstrfmtcat(finding->cure, " CliFilterPlugins=%s%scons_avail",
			   filters ? filters : "", filters ? "," : "");
}

static void _check_name(struct findings *findings, const struct model *model)
{
	const char *needs = model->needs_cons_tres;
	struct finding *finding;

	if (!needs && (model->conf->task_plugin_param & COMPAT_SPEC_OVERRIDE))
		needs = "TaskPluginParam=SlurmdSpecOverride";

	if (needs && model_selects(model, "cons_avail")) {
		finding = findings_add(findings, "needs-cons-tres-name",
				       SEVERITY_ERROR, NULL,
				       "Slurm refuses %s unless the SelectType "
				       "has \"cons_tres\" in its name, and it "
				       "is %s.",
				       needs, model->conf->select_type);
		finding_cure(finding,
			     "Install the plugin as select_cons_tres_avail.so "
			     "instead, and use that name",
			     "SelectType=" OTHER_NAME);
	} else if (model_selects(model, "cons_tres") &&
		   !model_selects(model, "avail")) {
		finding = findings_add(findings, "plain-cons-tres",
				       SEVERITY_NOTE, NULL,
				       "Under select/cons_tres an exclusive "
				       "job's --mem-per-cpu counts for every "
				       "CPU of its nodes, and with preemption "
				       "another job can run beside it.");
		_cure_select_type(
			finding, model,
			"See what would change with \"savail preview\"; to switch, install the plugin and set",
			needs);
	} else if (!COMPAT_HAS_CONS_RES && model_selects(model, "cons_res")) {
		finding = findings_add(
			findings, "select-type-gone", SEVERITY_ERROR, NULL,
			"Slurm has had no select/cons_res since 23.11, so the slurmctld of %s will not start.",
			savail_series());
		_cure_select_type(
			finding, model,
			"Use select/cons_tres, or install the plugin and set",
			needs);
	}
}

static void _check_cli_filter(struct findings *findings,
			      const struct model *model)
{
	const char *filters = model->conf->cli_filter_plugins;
	struct finding *finding;

	if (!model_selects(model, "avail") ||
	    !release_hides_steps(SLURM_VERSION_NUMBER) ||
	    site_has_our_filter(model->conf))
		return;
	finding = findings_add(
		findings, "no-cli-filter", SEVERITY_WARNING, NULL,
		"Without cli_filter/cons_avail, a plain srun in an exclusive "
		"job is accounted with its per-CPU memory times all of a "
		"node's CPUs, and has that as its RLIMIT_RSS.");
	finding_cure(finding,
		     "Install the package on every host that runs sbatch, "
		     "salloc or srun, and then set",
		     "CliFilterPlugins=%s%scons_avail", filters ? filters : "",
		     filters ? "," : "");
}

/* Keep the tokens from audit->rest up to end. */
static void _keep_tokens(struct option_audit *audit, const char *end)
{
	const char *start = audit->rest + strspn(audit->rest, ", \t");

	while ((end > start) && strchr(", \t", end[-1]))
		end--;
	if (end > start)
		xstrfmtcat(audit->kept, "%s%.*s", audit->kept ? "," : "",
			   (int) (end - start), start);
}

static void _on_bad_token(const char *token, size_t length, void *arg)
{
	struct option_audit *audit = arg;

	findings_add(audit->findings, "unknown-option", SEVERITY_WARNING, NULL,
		     "cons_avail ignores \"%.*s\" in SchedulerParameters. It "
		     "knows %s.",
		     (int) length, token, avail_valid_tokens);
	_keep_tokens(audit, token);
	audit->rest = token + length;
}

static void _cure(struct finding *finding, const char *advice,
		  const char *parameters)
{
	const char *quote = strpbrk(parameters, " \t") ? "\"" : "";

	finding_cure(finding, advice, "SchedulerParameters=%s%s%s", quote,
		     parameters, quote);
}

static void _cure_by_omission(struct finding *finding, const char *kept)
{
	_cure(finding, "Correct the token, or leave it out",
	      kept ? kept : "cons_avail_memory=requested");
}

static void _check_options(struct findings *findings, const struct model *model)
{
	struct option_audit audit = { .findings = findings,
				      .rest = model->conf->sched_params };
	size_t first = findings->count;

	avail_options_parse(audit.rest, _on_bad_token, &audit);
	if (findings->count == first)
		return;

	_keep_tokens(&audit, strchr(audit.rest, '\0'));
	for (size_t i = first; i < findings->count; i++)
		_cure_by_omission(&findings->items[i], audit.kept);
	xfree(audit.kept);
}

static void _check_clash(struct findings *findings, const char *parameters,
			 const struct avail_override *override)
{
	const char *option = avail_override_clash(override);
	char *respelt, *cured;

	if (!option)
		return;
	if (!(respelt = avail_override_respell(override)))
		die("out of memory");
	cured = xstrdup_printf("%.*s%s%s", (int) (override->token - parameters),
			       parameters, respelt,
			       override->token + override->length);
	_cure(findings_add(findings, "partition-sets-option", SEVERITY_WARNING,
			   NULL,
			   "\"%.*s\" in SchedulerParameters also turns on "
			   "Slurm's own option %s, which Slurm finds anywhere "
			   "in the line.",
			   (int) override->length, override->token, option),
	      "Write the partition's name with escapes", cured);
	xfree(cured);
	free(respelt);
}

static void _check_named(struct findings *findings, const struct model *model,
			 const struct avail_override *override)
{
	struct option_audit audit = { .rest = model->conf->sched_params };

	for (uint32_t i = 0; i < model->partitions.record_count; i++)
		if (avail_override_names(
			    override,
			    model->partitions.partition_array[i].name))
			return;

	_keep_tokens(&audit, override->token);
	audit.rest = override->token + override->length;
	_keep_tokens(&audit, strchr(audit.rest, '\0'));
	_cure_by_omission(
		findings_add(
			findings, "unknown-partition", SEVERITY_WARNING, NULL,
			"\"%.*s\" in SchedulerParameters has no effect: no "
			"partition%s has that name. Letter case counts.",
			(int) override->length, override->token,
			(model->conf->private_data & PRIVATE_DATA_PARTITIONS) ?
				" that you may see" :
				""),
		audit.kept);
	xfree(audit.kept);
}

static void _check_overrides(struct findings *findings,
			     const struct model *model)
{
	const char *parameters = model->conf->sched_params;
	struct avail_options options =
		avail_options_parse(parameters, NULL, NULL);
	struct avail_override override = { 0 };

	while (avail_override_next(&options, &override)) {
		_check_clash(findings, parameters, &override);
		_check_named(findings, model, &override);
	}
}

void check_plugin(struct findings *findings, const struct model *model)
{
	_check_name(findings, model);
	_check_cli_filter(findings, model);
	_check_options(findings, model);
	_check_overrides(findings, model);
}
