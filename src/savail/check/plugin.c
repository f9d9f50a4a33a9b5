/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The findings about the plugin's name and options. */

#include "avail_options.h"
#include "check/rules.h"

#define OTHER_NAME "select/cons_tres_avail"

struct option_audit {
	struct findings *findings;
	const char *rest; /* of SchedulerParameters, after the last bad token */
	char *kept; /* what came before, less the bad tokens */
};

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
		finding_cure(finding,
			     "See what would change with \"savail preview\"; "
			     "to switch, install the plugin and set",
			     "SelectType=%s",
			     needs ? OTHER_NAME : "select/cons_avail");
	}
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

static void _check_options(struct findings *findings, const struct model *model)
{
	struct option_audit audit = { .findings = findings,
				      .rest = model->conf->sched_params };
	size_t first = findings->count;
	const char *quote;

	avail_options_parse(audit.rest, _on_bad_token, &audit);
	if (findings->count == first)
		return;

	_keep_tokens(&audit, strchr(audit.rest, '\0'));
	if (!audit.kept)
		xstrfmtcat(audit.kept, "cons_avail_memory=%s",
			   avail_policy_name(AVAIL_POLICY_REQUESTED));
	quote = strpbrk(audit.kept, " \t") ? "\"" : "";
	for (size_t i = first; i < findings->count; i++)
		finding_cure(&findings->items[i],
			     "Correct the token, or leave it out",
			     "SchedulerParameters=%s%s%s", quote, audit.kept,
			     quote);
	xfree(audit.kept);
}

void check_plugin(struct findings *findings, const struct model *model)
{
	_check_name(findings, model);
	_check_options(findings, model);
}
