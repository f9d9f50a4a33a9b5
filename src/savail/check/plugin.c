/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The list of findings, and the rules about the plugin's name and options. */

#include "check/rules.h"

#include <stdlib.h>

#include "avail_options.h"

#define OTHER_NAME "select/cons_tres_avail"

struct option_audit {
	struct findings *findings;
	const char *rest; /* of SchedulerParameters, after the last bad token */
	char *kept; /* what came before, less the bad tokens */
};

struct finding *findings_add(struct findings *findings, const char *id,
			     enum severity severity,
			     const struct model_partition *partition)
{
	size_t index = findings->count++;

	xrecalloc(findings->items, findings->count, sizeof(struct finding));
	findings->items[index] = (struct finding){
		.id = id,
		.severity = severity,
		.partition = partition ? partition->name : NULL,
	};
	return &findings->items[index];
}

static void _check_name(struct findings *findings, const struct model *model)
{
	struct finding *finding;

	if (!model->needs_cons_tres || !model_selects(model, "cons_avail"))
		return;
	finding = findings_add(findings, "needs-cons-tres-name", SEVERITY_ERROR,
			       NULL);
	xstrfmtcat(finding->message,
		   "Slurm refuses %s unless the SelectType has \"cons_tres\" "
		   "in its name, and it is %s.",
		   model->needs_cons_tres, model->select_type);
	finding->advice = "Install the plugin as select_cons_tres_avail.so "
			  "instead, and use that name";
	finding->cure = xstrdup("SelectType=" OTHER_NAME);
}

static void _check_plugin(struct findings *findings, const struct model *model)
{
	struct finding *finding;

	if (!model_selects(model, "cons_tres") || model_selects(model, "avail"))
		return;
	finding =
		findings_add(findings, "plain-cons-tres", SEVERITY_NOTE, NULL);
	finding->message = xstrdup(
		"Under select/cons_tres an exclusive job's --mem-per-cpu "
		"counts for every CPU of its nodes, and with preemption "
		"another job can run beside it.");
	finding->advice = "See what would change with \"savail preview\"; to "
			  "switch, install the plugin and set";
	xstrfmtcat(finding->cure, "SelectType=%s",
		   model->needs_cons_tres ? OTHER_NAME : "select/cons_avail");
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
	struct finding *finding = findings_add(
		audit->findings, "unknown-option", SEVERITY_WARNING, NULL);

	xstrfmtcat(finding->message,
		   "cons_avail ignores \"%.*s\" in SchedulerParameters. It "
		   "knows %s.",
		   (int) length, token, avail_valid_tokens);
	finding->advice = "Correct the token, or leave it out";
	_keep_tokens(audit, token);
	audit->rest = token + length;
}

static void _check_options(struct findings *findings, const struct model *model)
{
	struct option_audit audit = { .findings = findings,
				      .rest = model->scheduler_parameters };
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
		xstrfmtcat(findings->items[i].cure,
			   "SchedulerParameters=%s%s%s", quote, audit.kept,
			   quote);
	xfree(audit.kept);
}

static int _by_gravity(const void *a, const void *b)
{
	const struct finding *one = a, *other = b;
	int order = (int) one->severity - (int) other->severity;

	if (!order)
		order = strcmp(one->id, other->id);
	if (!order)
		order = xstrcmp(one->partition, other->partition);
	return order ? order : strcmp(one->message, other->message);
}

struct findings findings_of(const struct model *model)
{
	struct findings findings = { 0 };

	_check_name(&findings, model);
	_check_plugin(&findings, model);
	_check_options(&findings, model);
	findings_on_memory(&findings, model);
	findings_on_sharing(&findings, model);
	if (findings.count)
		qsort(findings.items, findings.count, sizeof(struct finding),
		      _by_gravity);
	return findings;
}
